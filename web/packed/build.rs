//! Compresses the module that `web/build` names in `RACONTE_ENGINE`. In any other build, the module is empty.

use std::io::{self, Write};
use std::path::PathBuf;
use std::{env, fs};

use lzma_rust2::{Lzma2Options, Lzma2Writer};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-env-changed=RACONTE_ENGINE");
    let path = env::var("RACONTE_ENGINE").ok().inspect(|path| println!("cargo::rerun-if-changed={path}"));
    let mut options = Lzma2Options::with_preset(6);
    // Wasm is not aligned to words.
    options.lzma_options.pb = 0;
    let mut packer = Lzma2Writer::new(Vec::new(), options);
    packer.write_all(&path.map(fs::read).transpose()?.unwrap_or_default())?;
    fs::write(PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default()).join("engine.lzma2"), packer.finish()?)
}
