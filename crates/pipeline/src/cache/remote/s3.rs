//! Signed URLs for a folder of an S3 bucket, and what S3's errors mean.

use std::time::{Duration, SystemTime};

use memchr::memmem;
use percent_encoding::percent_decode_str;
use rusty_s3::{Bucket, Credentials, S3Action, UrlStyle};
use ureq::http::{Method, StatusCode};
use url::Url;

use super::client::{Response, header};
use super::failure::Failure;

const SIGNATURE_LIFE: Duration = Duration::from_secs(600);

#[derive(Clone)]
pub struct Folder {
    bucket: Bucket,
    prefix: String,
    credentials: Option<Credentials>,
}

/// What an answer other than a success means.
pub enum Refusal {
    Absent,
    /// S3 does not admit that an object is absent to those who may not list the bucket.
    AbsentOrDenied,
    Failed(Failure),
}

impl Folder {
    /// The folder at an `s3://` address. `variable` reads the environment.
    pub fn new(url: &Url, variable: impl Fn(&str) -> Option<String>) -> Option<Self> {
        let name = url.host_str()?;
        let region = variable("AWS_REGION").or_else(|| variable("AWS_DEFAULT_REGION"));
        let region = region.unwrap_or("us-east-1".to_owned());
        let own = variable("AWS_ENDPOINT_URL_S3").or_else(|| variable("AWS_ENDPOINT_URL"));
        // Amazon's certificates do not cover a bucket with a dot as a host name.
        let is_in_path = own.is_some() || name.contains('.');
        let style = if is_in_path { UrlStyle::Path } else { UrlStyle::VirtualHost };
        let domain = if region.starts_with("cn-") { "amazonaws.com.cn" } else { "amazonaws.com" };
        let endpoint = own.unwrap_or(format!("https://s3.{region}.{domain}"));
        let endpoint = format!("{}/", endpoint.trim_end_matches('/')).parse().ok()?;
        let bucket = Bucket::new(endpoint, style, name.to_owned(), region).ok()?;

        let mut prefix = String::new();
        for folder in percent_decode_str(url.path()).decode_utf8_lossy().split('/') {
            if !folder.is_empty() {
                prefix += &format!("{folder}/");
            }
        }
        let key = variable("AWS_ACCESS_KEY_ID").zip(variable("AWS_SECRET_ACCESS_KEY"));
        let credentials = key.map(|(id, secret)| match variable("AWS_SESSION_TOKEN") {
            Some(token) => Credentials::new_with_token(id, secret, token),
            None => Credentials::new(id, secret),
        });
        Some(Self { bucket, prefix, credentials })
    }

    pub fn base_url(&self) -> &Url {
        self.bucket.base_url()
    }

    pub fn has_credentials(&self) -> bool {
        self.credentials.is_some()
    }

    pub fn signed_url(&self, method: &Method, name: &str, now: SystemTime) -> Url {
        let key = format!("{}{name}", self.prefix);
        let credentials = self.credentials.as_ref();
        // A time that is out of range gives a signature that has expired.
        let now = now.try_into().unwrap_or_default();
        if method == Method::GET {
            self.bucket.get_object(credentials, &key).sign_with_time(SIGNATURE_LIFE, &now)
        } else {
            self.bucket.put_object(credentials, &key).sign_with_time(SIGNATURE_LIFE, &now)
        }
    }

    pub fn refusal(&self, method: &Method, response: &Response) -> Refusal {
        let status = response.status();
        let code = element(response, "Code").unwrap_or_default();
        let message = element(response, "Message").unwrap_or_default();
        let failed = |cause: &str, hint: &str| {
            let reason = format!("it answered {status} to {method}, as {cause}");
            Refusal::Failed(Failure::new(reason, hint))
        };
        if let Some(region) = self.other_region(response) {
            return failed(
                &format!("the bucket is in {region} and not in {}", self.bucket.region()),
                &format!("set `AWS_REGION` to {region}"),
            );
        }
        let is_mistimed = code == "RequestTimeTooSkewed"
            || message.starts_with("Request has expired")
            || message.starts_with("Request is not");
        if is_mistimed {
            return failed("its clock and this machine's differ", "set this machine's clock");
        }
        match code {
            "NoSuchBucket" => failed("there is no such bucket", "check the address"),
            "RequestTimeout" => failed("the upload stalled", "check the network"),
            "PermanentRedirect" | "IllegalLocationConstraintException" | "InvalidRegion" => {
                failed("the region is wrong", "set `AWS_REGION` to the bucket's region")
            }
            "AuthorizationQueryParametersError" | "AuthorizationHeaderMalformed" => failed(
                "the region or the access key is wrong",
                "check `AWS_REGION` and `AWS_ACCESS_KEY_ID`",
            ),
            "InvalidAccessKeyId" => failed(
                "it does not know the access key",
                "check `AWS_ACCESS_KEY_ID`; a temporary key also needs `AWS_SESSION_TOKEN`",
            ),
            "SignatureDoesNotMatch" => {
                failed("the signature is wrong", "check `AWS_SECRET_ACCESS_KEY`")
            }
            "ExpiredToken" | "InvalidToken" | "InvalidTokenId" => {
                failed("the session token is wrong or has expired", "renew `AWS_SESSION_TOKEN`")
            }
            "AccessDenied" if method == Method::PUT => failed(
                "writing is denied",
                &format!("{}, or use `--remote-read-only`", self.grant("`s3:PutObject`")),
            ),
            // Within one account, Amazon names the right that is missing.
            "AccessDenied" if message.contains("perform: s3:ListBucket") => Refusal::Absent,
            "AccessDenied" if message.contains("perform: kms:") => {
                failed("decrypting is denied", "grant `kms:Decrypt` on the bucket's key")
            }
            "AccessDenied" if message.contains("perform: s3:GetObject") => {
                failed("reading is denied", &self.read_hint())
            }
            "AccessDenied" => Refusal::AbsentOrDenied,
            _ if method == Method::GET && status == StatusCode::NOT_FOUND => Refusal::Absent,
            _ if status == StatusCode::BAD_REQUEST || status.is_redirection() => failed(
                "it does not accept the request",
                "check `AWS_REGION` and `AWS_ENDPOINT_URL`",
            ),
            _ => Refusal::Failed(Failure::of_status(method, status)),
        }
    }

    /// The bucket's region, if the answer says that it is not the one that was asked.
    fn other_region<'a>(&self, response: &'a Response) -> Option<&'a str> {
        // Other errors may name a region too, on a service that takes any.
        if response.status() != StatusCode::BAD_REQUEST && !response.status().is_redirection() {
            return None;
        }
        let region =
            header(response, "x-amz-bucket-region").or_else(|| element(response, "Region"))?;
        let is_name = (1..=32).contains(&region.len())
            && region.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
        if is_name && region != self.bucket.region() { Some(region) } else { None }
    }

    pub fn read_hint(&self) -> String {
        let grant = self.grant("`s3:GetObject`");
        format!("{grant}, and `s3:ListBucket` on the bucket so that a miss is not a denial")
    }

    fn grant(&self, right: &str) -> String {
        let grant = format!("grant {right} on {}/{}*", self.bucket.name(), self.prefix);
        match self.credentials {
            Some(_) => grant,
            None => format!("set `AWS_ACCESS_KEY_ID` and `AWS_SECRET_ACCESS_KEY`, or {grant}"),
        }
    }
}

/// The text of an element of S3's error document, which is flat and has no attributes.
fn element<'a>(response: &'a Response, name: &str) -> Option<&'a str> {
    let tag = format!("<{name}>");
    let start = memmem::find(response.body(), tag.as_bytes())? + tag.len();
    let rest = &response.body()[start..];
    std::str::from_utf8(&rest[..memchr::memchr(b'<', rest)?]).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_region_gives_amazons_endpoint() {
        for (address, region, expected) in [
            ("s3://art", "eu-west-1", "https://art.s3.eu-west-1.amazonaws.com/"),
            ("s3://a.b", "eu-west-1", "https://s3.eu-west-1.amazonaws.com/a.b/"),
            ("s3://art", "cn-north-1", "https://art.s3.cn-north-1.amazonaws.com.cn/"),
        ] {
            let variable = |name: &str| (name == "AWS_REGION").then(|| region.to_owned());
            let folder = Folder::new(&address.parse().unwrap(), variable).unwrap();
            assert_eq!(folder.base_url().as_str(), expected);
        }
    }
}
