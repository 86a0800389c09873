//! One program for every target of `targets/`, so that it is linked once.
#![no_main]

mod targets;

use std::sync::LazyLock;

static TARGET: LazyLock<String> =
    LazyLock::new(|| std::env::var("ASSETC_FUZZ").expect("ASSETC_FUZZ names the target"));

libfuzzer_sys::fuzz_target!(|input: &[u8]| targets::run(&TARGET, input));
