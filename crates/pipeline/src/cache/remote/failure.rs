//! Why a build stops using its remote cache, and what the user can do about it.
//!
//! No message may hold a secret, so none quotes a request's URL or the text of an answer.

use ureq::http::{Method, StatusCode};

const CHECK_CERTIFICATES: &str =
    "check that the system trusts the certificate, and that this machine's clock is right";
const CHECK_PROXY_LOGIN: &str = "give the proxy's address as http://USER:PASSWORD@HOST:PORT";
pub const RAISE_TIMEOUT: &str = "raise `ASSETC_REMOTE_TIMEOUT` if the link or the server is slow";

#[derive(Clone, Debug)]
pub struct Failure {
    pub reason: String,
    pub hint: String,
}

impl Failure {
    pub fn new(reason: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { reason: reason.into(), hint: hint.into() }
    }

    /// For an answer that is neither a success nor a miss.
    pub fn of_status(method: &Method, status: StatusCode) -> Self {
        let hint = match status.as_u16() {
            300..400 => "redirections are not followed, so give the final address",
            400 => {
                "check the address; for bazel-remote it must end in `/ac`, and the server needs `--disable_http_ac_validation`"
            }
            401 | 403..=405 if method == Method::PUT => {
                "check the address and the credentials, or use `--remote-read-only` if it may not be written"
            }
            407 => CHECK_PROXY_LOGIN,
            413 => "let the server take objects of up to 128 MiB",
            507 => "make room on the server",
            408 | 429 | 500.. => "the server is busy or broken, and the next build tries it again",
            _ => "check the address and the credentials",
        };
        Self::new(format!("it answered {status} to {method}"), hint)
    }

    /// For a request that got no whole answer.
    pub fn of_error(error: &ureq::Error, address_hint: &str) -> Self {
        if let Some(status) = tunnel_status(error) {
            let hint = match status {
                StatusCode::UNAUTHORIZED | StatusCode::PROXY_AUTHENTICATION_REQUIRED => {
                    CHECK_PROXY_LOGIN
                }
                StatusCode::FORBIDDEN => "check that the proxy allows this host and port",
                _ => address_hint,
            };
            return Self::new(format!("the proxy answered {status} to CONNECT"), hint);
        }
        match error {
            ureq::Error::Timeout(_) => Self::new("it did not answer in time", RAISE_TIMEOUT),
            ureq::Error::Io(error) if is_bad_certificate(error) => {
                Self::new(error.to_string(), CHECK_CERTIFICATES)
            }
            ureq::Error::Io(error) => Self::new(error.to_string(), address_hint),
            ureq::Error::Rustls(error) => Self::new(error.to_string(), CHECK_CERTIFICATES),
            ureq::Error::HostNotFound => Self::new("its host was not found", address_hint),
            ureq::Error::BodyExceedsLimit(_) => {
                Self::new("it sent an object of more than 128 MiB", address_hint)
            }
            ureq::Error::Http(_) => Self::new(
                "the token or the address has characters that HTTP does not allow",
                "check the address and `ASSETC_REMOTE_TOKEN`",
            ),
            _ => Self::new("it could not be reached, or does not speak HTTP", address_hint),
        }
    }
}

fn is_bad_certificate(error: &std::io::Error) -> bool {
    let cause = error.get_ref().and_then(|cause| cause.downcast_ref());
    matches!(cause, Some(rustls::Error::InvalidCertificate(_)))
}

/// The status with which a proxy refused a tunnel. ureq gives it only as text.
pub fn tunnel_status(error: &ureq::Error) -> Option<StatusCode> {
    let ureq::Error::ConnectProxyFailed(text) = error else { return None };
    text.split([' ', '/']).find_map(|word| word.parse().ok())
}

#[cfg(test)]
mod tests {
    use std::io;

    use super::*;
    use crate::cache::remote::retry::is_transient;

    #[test]
    fn a_refused_certificate_has_its_own_fix_and_is_not_retried() {
        let cause = rustls::Error::InvalidCertificate(rustls::CertificateError::UnknownIssuer);
        let error = ureq::Error::Io(io::Error::new(io::ErrorKind::InvalidData, cause));
        assert_eq!(Failure::of_error(&error, "check the address").hint, CHECK_CERTIFICATES);
        assert!(!is_transient(&Err(error)));
    }
}
