#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| poldrift::fuzzing::cloudformation(text));
