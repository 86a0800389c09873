//! Where a shared cache is, from its address and the environment.

use std::fmt;
use std::time::Duration;

use assetc_runtime::diagnostic::Diagnostic;
use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use url::Url;

use super::failure::Failure;
use super::proxy::Proxy;
use super::s3;

/// Where a shared cache is, and how to use it.
#[derive(Clone)]
#[non_exhaustive]
pub struct RemoteCache {
    /// Whether to send it nothing, as a build of a pull request should.
    pub read_only: bool,
    /// How long to wait for a connection or an answer. An upload, or the body of a download, may
    /// take twelve times as long.
    pub timeout: Duration,
    pub(super) backend: Backend,
    /// A proxy that cannot be used costs the cache, and not the build.
    pub(super) proxy: Result<Option<Proxy>, Failure>,
    /// The address to show, with no password or query.
    pub(super) address: String,
}

#[derive(Clone)]
pub enum Backend {
    Http { folder: Url, authorization: Option<String> },
    S3(s3::Folder),
}

impl Backend {
    /// A URL with the scheme, host and port that requests go to.
    pub fn base_url(&self) -> &Url {
        match self {
            Self::Http { folder, .. } => folder,
            Self::S3(folder) => folder.base_url(),
        }
    }

    /// What to check if it cannot be reached. A misspelt region gives a host that does not exist.
    pub fn address_hint(&self) -> &'static str {
        match self {
            Self::Http { .. } => "check the address, and that the server is running",
            Self::S3(_) => "check the network, `AWS_REGION` and `AWS_ENDPOINT_URL`",
        }
    }
}

impl fmt::Debug for RemoteCache {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RemoteCache").field("address", &self.address).finish_non_exhaustive()
    }
}

/// An environment variable, unless it is empty.
pub fn variable(name: &str) -> Option<String> {
    let value = std::env::var(name).ok()?.trim().to_owned();
    if value.is_empty() { None } else { Some(value) }
}

/// The value of an authorization header for the user and password in a URL, if it has any.
pub fn basic_authorization(url: &Url) -> Option<String> {
    let login = format!("{}:{}", url.username(), url.password().unwrap_or_default());
    if login == ":" {
        return None;
    }
    let login = Vec::from_iter(percent_decode_str(&login));
    Some(format!("Basic {}", BASE64_STANDARD.encode(login)))
}

impl RemoteCache {
    /// The cache at an `http://`, `https://` or `s3://` address. Credentials and other settings come
    /// from the environment, as they do for the program.
    pub fn new(url: &str) -> Result<Self, Diagnostic> {
        let bad = |what: &str, hint: &str| Diagnostic::error("bad-remote", what).hint(hint);
        let bad_address = || {
            bad(
                "the remote cache's address is not one that can be used",
                "give one such as https://cache.example/assetc or s3://bucket/prefix",
            )
        };
        let mut url = Url::parse(url.trim()).ok().filter(Url::has_host).ok_or_else(bad_address)?;
        let basic = basic_authorization(&url);
        let _ = url.set_username("");
        let _ = url.set_password(None);
        let mut address = url[..url::Position::AfterPath].trim_end_matches('/').to_owned();
        let backend = match url.scheme() {
            "http" | "https" => {
                let bearer = variable("ASSETC_REMOTE_TOKEN").map(|token| format!("Bearer {token}"));
                Backend::Http { folder: url, authorization: bearer.or(basic) }
            }
            "s3" => {
                let folder = s3::Folder::new(&url, variable).ok_or_else(|| {
                    bad(
                        "the bucket, its region or its endpoint cannot be used",
                        "check `AWS_REGION` and `AWS_ENDPOINT_URL`",
                    )
                })?;
                address += &format!(" at {}", folder.base_url().origin().ascii_serialization());
                Backend::S3(folder)
            }
            _ => return Err(bad_address()),
        };
        let seconds = variable("ASSETC_REMOTE_TIMEOUT").map_or(Some(5.0), |text| text.parse().ok());
        let seconds = seconds.filter(|seconds| (0.01..=3600.0).contains(seconds));
        let seconds = seconds.ok_or_else(|| {
            bad("`ASSETC_REMOTE_TIMEOUT` is not a time", "give seconds, from 0.01 to 3600")
        })?;
        let read_only = variable("ASSETC_REMOTE_READ_ONLY")
            .is_some_and(|word| !["0", "false", "no", "off"].contains(&&*word.to_lowercase()));
        let proxy = Proxy::for_url(backend.base_url(), variable);
        Ok(Self { read_only, timeout: Duration::from_secs_f64(seconds), backend, proxy, address })
    }

    /// The cache that `ASSETC_REMOTE_CACHE` names, if it is set and not empty.
    pub fn from_environment() -> Result<Option<Self>, Diagnostic> {
        variable("ASSETC_REMOTE_CACHE").map(|url| Self::new(&url)).transpose()
    }
}
