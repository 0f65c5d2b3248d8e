/// On a large plan, the system's allocator takes a quarter of the time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Rust's usual exit code for a panic.
const PANICKED: i32 = 101;

fn main() -> std::process::ExitCode {
    // A release build would abort, and its core dump could hold credentials.
    let print = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        print(panic);
        std::process::exit(PANICKED);
    }));
    poldrift::run(std::env::args_os())
}
