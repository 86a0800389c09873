//! The libraries whose updates may change the bytes of a result. `Cargo.toml` pins each.

/// It is part of every key.
pub const VERSIONS: &str = "\
block_compression 0.11.0
exr 1.74.3
image 0.25.10
image-webp 0.2.5
ktx2 0.5.0
libdeflate-sys 1.27.1
libm 0.2.16
libwebp-sys 0.14.5
oxipng 10.2.1
png 0.18.1
webpx 0.4.1
zip 9.10.1
zlib-rs 0.6.10
zune-jpeg 0.5.19
";

#[cfg(test)]
mod tests {
    #[test]
    fn these_are_the_versions_that_cargo_must_use() {
        let manifest: toml::Table = include_str!("../../Cargo.toml").parse().unwrap();
        let mut pinned = String::new();
        for (name, dependency) in manifest["dependencies"].as_table().unwrap() {
            let version = dependency.get("version").unwrap_or(dependency).as_str().unwrap();
            if let Some(version) = version.strip_prefix('=') {
                pinned += &format!("{name} {version}\n");
            }
        }
        assert_eq!(super::VERSIONS, pinned);
    }

    /// A library that moves on to another major version of one of them would leave its pin idle.
    #[test]
    fn the_libraries_that_use_them_use_those_versions() {
        let lock: toml::Table = include_str!("../../Cargo.lock").parse().unwrap();
        let packages = lock["package"].as_array().unwrap();
        for name in ["image-webp", "libdeflate-sys", "libwebp-sys", "zlib-rs", "zune-jpeg"] {
            let copies = packages.iter().filter(|package| package["name"].as_str() == Some(name));
            assert_eq!(copies.count(), 1, "{name}");
        }
    }
}
