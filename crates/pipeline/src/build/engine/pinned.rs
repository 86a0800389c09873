//! The libraries whose updates may change the bytes of a result. `Cargo.toml` pins each.

/// It is part of every key.
pub const VERSIONS: &str = "\
basis-universal 0.3.1
basis-universal-sys 0.3.1
block_compression 0.11.0
exr 1.74.3
image 0.25.10
image-webp 0.2.5
jpeg-encoder 0.7.1
ktx2 0.5.0
libdeflate-sys 1.27.1
libm 0.2.16
libwebp-sys 0.14.5
png 0.18.1
webpx 0.4.1
zip 9.10.1
zlib-rs 0.6.10
zstd 0.14.6
zstd-sys 2.2.1
zune-jpeg 0.5.19
";
