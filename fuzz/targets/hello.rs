//! A first datagram, to a server that needs tokens.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| tickwind_fuzz::net::hello(data));
