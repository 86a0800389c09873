//! One HTTP request and its answer, direct or through a proxy.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use ureq::http::{self, Method, Request};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::unversioned::resolver::DefaultResolver;
use ureq::unversioned::transport::{Connector, DefaultConnector};
use url::{Position, Url};

use super::TRANSFERS;
use super::absolute_form::AbsoluteForm;
use super::entry::MAX_OBJECT_SIZE;
use super::proxy::Proxy;

/// How many time-outs an upload, or the body of a download, may take.
const BODY_TIMEOUTS: u32 = 12;

pub type Response = http::Response<Vec<u8>>;

pub fn header<'a>(response: &'a Response, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}

pub fn server_time(response: &Response) -> Option<SystemTime> {
    httpdate::parse_http_date(header(response, "Date")?).ok()
}

pub struct Client {
    agent: ureq::Agent,
    /// The proxy, if requests are addressed to it and not sent through a tunnel.
    forwarder: Option<Proxy>,
    body_timeout: Duration,
}

impl Client {
    /// A client for URLs that have the same origin as `base_url`.
    pub fn new(base_url: &Url, proxy: Option<&Proxy>, timeout: Duration) -> Self {
        let body_timeout = BODY_TIMEOUTS * timeout;
        #[allow(deprecated, reason = "the other provider takes minutes to compile")]
        let crypto = Arc::new(rustls::crypto::ring::default_provider());
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(crypto);
        let config = ureq::Agent::config_builder()
            .tls_config(tls.build())
            .user_agent(concat!("assetc/", env!("CARGO_PKG_VERSION")))
            .http_status_as_error(false)
            // A redirection could carry the credentials somewhere else.
            .max_redirects(0)
            .max_idle_connections(TRANSFERS)
            .max_idle_connections_per_host(TRANSFERS)
            .timeout_resolve(Some(timeout))
            .timeout_connect(Some(timeout))
            .timeout_send_request(Some(timeout))
            .timeout_recv_response(Some(timeout))
            .timeout_recv_body(Some(body_timeout));
        match proxy {
            Some(proxy) if base_url.scheme() == "http" => {
                let origin = base_url.origin().ascii_serialization();
                let connector = DefaultConnector::new().chain(AbsoluteForm { origin });
                let config = config.proxy(None).build();
                let agent = ureq::Agent::with_parts(config, connector, DefaultResolver::default());
                Self { agent, forwarder: Some(proxy.clone()), body_timeout }
            }
            _ => {
                let config = config.proxy(proxy.map(|proxy| proxy.tunnel.clone())).build();
                Self { agent: config.into(), forwarder: None, body_timeout }
            }
        }
    }

    pub fn send(
        &self,
        method: &Method,
        url: &Url,
        authorization: Option<&str>,
        body: &[u8],
    ) -> Result<Response, ureq::Error> {
        let mut request = Request::builder().method(method).uri(url.as_str());
        if let Some(proxy) = &self.forwarder {
            let path = &url[Position::BeforePath..Position::AfterQuery];
            request = request.uri(format!("{}{path}", proxy.origin));
            request = request.header("Host", &url[Position::BeforeHost..Position::AfterPort]);
            if let Some(value) = &proxy.authorization {
                request = request.header("Proxy-Authorization", value);
            }
        }
        if let Some(value) = authorization {
            request = request.header("Authorization", value);
        }
        let response = if method == Method::GET {
            self.agent.run(request.body(())?)?
        } else {
            let request = request.header("Content-Type", "application/octet-stream").body(body)?;
            // Writing ends when the system's buffers have the body, and on a slow link most of it
            // travels during the wait for the answer. So one limit covers both.
            let config = self.agent.configure_request(request);
            let config = config.timeout_recv_response(None).timeout_global(Some(self.body_timeout));
            self.agent.run(config.build())?
        };
        let (head, mut body) = response.into_parts();
        Ok(Response::from_parts(head, body.with_config().limit(MAX_OBJECT_SIZE).read_to_vec()?))
    }
}
