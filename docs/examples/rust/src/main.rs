//! Seals or opens a message of up to 1 MiB with LEA-256-GCM, from standard input to standard output:
//!
//!     gcm seal|open KEY_FILE ASSOCIATED_TEXT
//!
//! A sealed message is a random IV, the ciphertext and the tag, as in gcm.c.

use std::io::{Read, Write};
use std::process::ExitCode;

use openssl::{cipher::Cipher, cipher_ctx::CipherCtx, provider::Provider, rand::rand_bytes};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const IV_SIZE: usize = 12;
const TAG_SIZE: usize = 16;
const LONGEST: usize = 1 << 20;

/// Encrypts `plain` under a new random IV, and returns the sealed message.
fn seal(cipher: &Cipher, key: &[u8; 32], plain: &[u8], aad: &[u8]) -> Result<Vec<u8>> {
    if plain.len() > LONGEST {
        return Err("the message is over 1 MiB".into());
    }
    let (mut sealed, mut tag) = (vec![0; IV_SIZE], [0; TAG_SIZE]);
    rand_bytes(&mut sealed)?;
    let mut ctx = CipherCtx::new()?;
    ctx.encrypt_init(Some(cipher), Some(key), Some(&sealed))?;
    ctx.cipher_update(aad, None)?;
    ctx.cipher_update_vec(plain, &mut sealed)?;
    ctx.cipher_final_vec(&mut sealed)?;
    ctx.tag(&mut tag)?;
    sealed.extend(tag);
    Ok(sealed)
}

/// Returns the plaintext of a sealed message, but only if its tag is right.
fn open(cipher: &Cipher, key: &[u8; 32], sealed: &[u8], aad: &[u8]) -> Result<Vec<u8>> {
    let size = sealed.len().checked_sub(IV_SIZE + TAG_SIZE);
    let size = size.ok_or("too short for a sealed message")?;
    if size > LONGEST {
        return Err("the message is over 1 MiB".into());
    }
    let (iv, rest) = sealed.split_at(IV_SIZE);
    let (text, tag) = rest.split_at(size);
    let mut plain = Vec::new();
    let mut ctx = CipherCtx::new()?;
    ctx.decrypt_init(Some(cipher), Some(key), Some(iv))?;
    ctx.cipher_update(aad, None)?;
    ctx.cipher_update_vec(text, &mut plain)?;
    ctx.set_tag(tag)?;
    ctx.cipher_final_vec(&mut plain).or(Err("not authentic"))?;
    Ok(plain)
}

fn run() -> Result<()> {
    let args: Vec<_> = std::env::args_os().collect();
    let action = match args.as_slice() {
        [_, name, _, _] if name == "seal" => seal,
        [_, name, _, _] if name == "open" => open,
        _ => return Err("usage: gcm seal|open KEY_FILE ASSOCIATED_TEXT".into()),
    };
    let key = std::fs::read(&args[2])?.try_into();
    let key = key.or(Err("a key must hold 32 raw bytes"))?;

    // Dropping `_provider` unloads LEA. `true` keeps the automatic load of the default provider.
    let _provider = Provider::try_load(None, "lea", true)
        .map_err(|error| format!("can't load the LEA provider: {error}"))?;
    let cipher = Cipher::fetch(None, "LEA-256-GCM", None)?;

    let mut input = Vec::new();
    std::io::stdin().read_to_end(&mut input)?;
    let output = action(&cipher, &key, &input, args[3].as_encoded_bytes())?;
    std::io::stdout().write_all(&output)?;
    Ok(std::io::stdout().flush()?)
}

fn main() -> ExitCode {
    if let Err(error) = run() {
        eprintln!("{error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
