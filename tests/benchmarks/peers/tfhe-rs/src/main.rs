//! Times TFHE-rs on the workloads of tests/benchmarks/workloads.py and checks every result.
//! Usage: tfhe-rs-peer WORKLOAD...   Prints one JSON line per workload.
//! RAYON_NUM_THREADS sets the threads. Every parameter set has a failure probability of 2^-128.

use rayon::prelude::*;
use std::time::Instant;
use tfhe::prelude::*;
use tfhe::shortint::parameters::current_params::*;
use tfhe::shortint::{self, AtomicPatternParameters};
use tfhe::transciphering::{AesFheRoundKeys, AesFheState, AesPlainKey, Transcipherer};
use tfhe::{ClientKey, ConfigBuilder, FheUint32, FheUint8, MatchValues};

/// Median time of `run`, repeated for about two seconds, and its last result.
fn timed<T>(mut run: impl FnMut() -> T) -> (f64, T) {
    let (begin, mut times) = (Instant::now(), Vec::new());
    loop {
        let start = Instant::now();
        let result = run();
        times.push(start.elapsed().as_secs_f64());
        if begin.elapsed().as_secs_f64() > 2.0 {
            times.sort_by(f64::total_cmp);
            return (times[times.len() / 2], result);
        }
    }
}

/// `count` independent lookups (key switch and bootstrap) on `bits`-bit messages.
fn lookups(parameters: impl Into<AtomicPatternParameters>, bits: u32, count: u64) -> f64 {
    let client = shortint::ClientKey::new(parameters.into());
    let server = shortint::ServerKey::new(&client);
    let size = 1u64 << bits;
    let f = move |x: u64| (x * x + 3 * x + 1) % size;
    let table = server.generate_lookup_table(f);
    let inputs: Vec<_> = (1..=count).map(|i| client.unchecked_encrypt(i % size)).collect();
    let (seconds, outputs) =
        timed(|| inputs.par_iter().map(|x| server.apply_lookup_table(x, &table)).collect::<Vec<_>>());
    for (i, output) in (1..).zip(&outputs) {
        assert_eq!(client.decrypt_message_and_carry(output), f(i % size));
    }
    seconds
}

/// One AES-128 block under an encrypted key, the key schedule left out (NIST SP 800-38A, F.1.1).
fn aes128() -> f64 {
    let (client, server) = shortint::gen_keys(V1_8_PARAM_MESSAGE_2_CARRY_2_KS32_PBS_TUNIFORM_2M128);
    let key = AesPlainKey::from(0x2b7e151628aed2a6abf7158809cf4f3c_u128).encrypt(&client);
    let round_keys = AesFheRoundKeys::new(&server, &key);
    let mut state = AesFheState::new(round_keys, 0x6bc1bee22e409f96e93d7e117393172a_u128);
    let start = Instant::now();
    let stream = state.next_keystream_bits(&server, 128).unwrap();
    let seconds = start.elapsed().as_secs_f64();
    let mut bytes = [0u8; 16];
    for (i, bit) in stream.iter().enumerate() {
        bytes[i / 8] |= ((client.decrypt(bit) & 1) as u8) << (i % 8);
    }
    assert_eq!(u128::from_be_bytes(bytes), 0x3ad77bb40d7a3660a89ecaf32466ef97);
    seconds
}

/// The table of the lutN workloads: a multiplicative hash, so it has no structure to exploit.
fn scrambled(x: u64, bits: u32) -> u64 {
    let h = (x + 1).wrapping_mul(0x9E3779B97F4A7C15);
    (h ^ (h >> 32)).wrapping_mul(0xD6E8FEB86659FD93) >> (64 - bits)
}

macro_rules! checked {
    ($key:expr, $clear:ty, $expected:expr, $run:expr) => {{
        let (seconds, result) = timed(|| $run);
        let result: $clear = result.decrypt($key);
        assert_eq!(result, $expected);
        seconds
    }};
}

mod applications;

fn integers(workload: &str) -> f64 {
    let config = ConfigBuilder::with_custom_parameters(V1_8_PARAM_MESSAGE_2_CARRY_2_KS32_PBS_TUNIFORM_2M128);
    let (client, server) = tfhe::generate_keys(config);
    rayon::broadcast(|_| tfhe::set_server_key(server.clone()));
    tfhe::set_server_key(server);
    let key: &ClientKey = &client;
    let byte = |x: u8| FheUint8::encrypt(x, key);
    let (a, b) = (byte(201), byte(77));
    let (p, q) = (3_000_000_019u32, 2_718_281_828u32);
    let (x, y) = (FheUint32::encrypt(p, key), FheUint32::encrypt(q, key));
    let five = [201u8, 7, 77, 255, 12].map(byte);
    match workload {
        "add8" => checked!(key, u8, 201u8.wrapping_add(77), &a + &b),
        "mul8" => checked!(key, u8, 201u8.wrapping_mul(77), &a * &b),
        "div8" => checked!(key, u8, 201 / 77, &a / &b),
        "max8" => checked!(key, u8, 201, a.max(&b)),
        "add32" => checked!(key, u32, p.wrapping_add(q), &x + &y),
        "mul32" => checked!(key, u32, p.wrapping_mul(q), &x * &y),
        "lt32" => checked!(key, bool, p < q, x.lt(&y)),
        "max5" => checked!(key, u8, 255, five[1..].iter().fold(five[0].clone(), |m, v| m.max(v))),
        "squares5" => checked!(key, u8, 0xbc, five.iter().map(|v| v * v).sum::<FheUint8>()),
        "sort5" => checked!(key, u8, 77, {
            let mut v = five.clone();
            for end in (1..5).rev() {
                for j in 0..end {
                    let (low, high) = v[j].gt(&v[j + 1]).flip(&v[j], &v[j + 1]);
                    (v[j], v[j + 1]) = (low, high);
                }
            }
            v[2].clone()
        }),
        "lut8" => {
            let table = MatchValues::new((0..256).map(|i| (i as u8, scrambled(i, 8) as u8)).collect()).unwrap();
            checked!(key, u8, scrambled(201, 8) as u8, {
                let (result, _): (FheUint8, _) = a.match_value(&table).unwrap();
                result
            })
        }
        _ => applications::run(workload, key),
    }
}

fn main() {
    for workload in std::env::args().skip(1) {
        let fastest = V1_8_PARAM_MESSAGE_2_CARRY_2_KS32_PBS_TUNIFORM_2M128;
        let seconds = match workload.as_str() {
            "lut2" => lookups(V1_8_PARAM_MESSAGE_1_CARRY_1_KS_PBS_GAUSSIAN_2M128, 2, 1),
            "lut4" => lookups(fastest, 4, 1),
            "lut4x64" => lookups(fastest, 4, 64),
            "lut6" => lookups(V1_8_PARAM_MESSAGE_3_CARRY_3_KS_PBS_GAUSSIAN_2M128, 6, 1),
            "aes128" => aes128(),
            other => integers(other),
        };
        println!(r#"{{"peer": "tfhe-rs", "workload": "{workload}", "seconds": {seconds:.5}}}"#);
    }
}
