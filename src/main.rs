fn main() -> std::process::ExitCode {
    poldrift::run(std::env::args_os())
}
