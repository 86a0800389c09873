//! Which proxy a URL goes through, by curl's rules. ureq's own choice ignores the URL's scheme.

use std::fmt;
use std::net::IpAddr;

use ipnet::IpNet;
use url::{Host, Position, Url};

use super::failure::Failure;
use super::settings::basic_authorization;

#[derive(Clone)]
pub struct Proxy {
    /// The environment variable that names it.
    variable: &'static str,
    /// `scheme://host:port`, with no password.
    pub origin: String,
    /// The value of `Proxy-Authorization`.
    pub authorization: Option<String>,
    /// The same proxy, for ureq to open tunnels through.
    pub tunnel: ureq::Proxy,
}

impl fmt::Display for Proxy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the proxy {} from `{}`", self.origin, self.variable)
    }
}

impl Proxy {
    /// `variable` reads the environment, and gives None for an empty value.
    pub fn for_url(
        url: &Url,
        variable: impl Fn(&str) -> Option<String>,
    ) -> Result<Option<Self>, Failure> {
        let no_proxy = variable("no_proxy").or_else(|| variable("NO_PROXY")).unwrap_or_default();
        if url.host().is_some_and(|host| is_listed(&host, &no_proxy)) {
            return Ok(None);
        }
        let names: &[&str] = match url.scheme() {
            "https" => &["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"],
            // Not `HTTP_PROXY`, which a web server sets from a request's `Proxy` header.
            _ => &["http_proxy", "all_proxy", "ALL_PROXY"],
        };
        for name in names {
            if let Some(text) = variable(name) {
                return Self::parse(name, &text).map(Some);
            }
        }
        Ok(None)
    }

    fn parse(variable: &'static str, text: &str) -> Result<Self, Failure> {
        let bad = || {
            Failure::new(
                format!("`{variable}` is not the address of an HTTP or HTTPS proxy"),
                "give it as http://USER:PASSWORD@HOST:PORT with the password percent-encoded, or list the cache's host in `no_proxy`",
            )
        };
        let (scheme, rest) = text.split_once("://").unwrap_or(("http", text));
        let scheme = scheme.to_ascii_lowercase();
        let default_port = match scheme.as_str() {
            "http" => 1080,
            "https" => 443,
            _ => return Err(bad()),
        };
        // Under its own scheme, `Url` would drop a port of 80, which is not the default here.
        let url = Url::parse(&format!("proxy://{rest}")).map_err(|_| bad())?;
        // After a bare `/`, `?` or `#` in a password, its start would be printed as the port.
        if url[Position::BeforePath..].contains('@') {
            return Err(bad());
        }
        let host = url.host_str().ok_or_else(bad)?;
        let port = url.port().unwrap_or(default_port);
        let login = &url[Position::BeforeUsername..Position::BeforeHost];
        let tunnel = ureq::Proxy::new(&format!("{scheme}://{login}{host}:{port}"));
        Ok(Self {
            variable,
            origin: format!("{scheme}://{host}:{port}"),
            authorization: basic_authorization(&url),
            tunnel: tunnel.map_err(|_| bad())?,
        })
    }
}

/// Whether a `no_proxy` list covers a host. Names are never resolved to addresses.
fn is_listed(host: &Host<&str>, no_proxy: &str) -> bool {
    if no_proxy == "*" {
        return true;
    }
    no_proxy.split([',', ' ', '\t']).any(|entry| match *host {
        Host::Domain(name) => is_in_domain(name, entry),
        Host::Ipv4(address) => is_in_range(address.into(), entry),
        Host::Ipv6(address) => is_in_range(address.into(), entry),
    })
}

fn is_in_domain(name: &str, entry: &str) -> bool {
    let name = name.strip_suffix('.').unwrap_or(name);
    let domain = entry.strip_suffix('.').unwrap_or(entry);
    let domain = domain.strip_prefix('.').unwrap_or(domain).to_ascii_lowercase();
    name == domain || name.ends_with(&format!(".{domain}"))
}

fn is_in_range(address: IpAddr, entry: &str) -> bool {
    match entry.parse::<IpNet>() {
        Ok(range) => range.contains(&address),
        Err(_) => entry.parse() == Ok(address),
    }
}

#[cfg(test)]
mod tests {
    use std::net::TcpListener;
    use std::process::Command;

    use super::*;

    /// A URL, the environment, and where the request goes: to the proxy `@1` or `@2`, or direct.
    const CASES: &[(&str, &str, &str)] = &[
        ("http://a.test", "http_proxy=@1;https_proxy=@2", "@1"),
        ("https://a.test", "http_proxy=@1;https_proxy=@2", "@2"),
        ("http://a.test", "https_proxy=@1;HTTPS_PROXY=@1", "direct"),
        ("https://a.test", "http_proxy=@1", "direct"),
        ("http://a.test", "HTTP_PROXY=@1", "direct"),
        ("https://a.test", "HTTPS_PROXY=@1", "@1"),
        ("https://a.test", "HTTPS_PROXY=@1;https_proxy=@2", "@2"),
        ("https://a.test", "HTTPS_PROXY=@1;https_proxy=", "@1"),
        ("https://a.test", "HTTPS_PROXY=@1;all_proxy=@2", "@1"),
        ("http://a.test", "http_proxy=@1;ALL_PROXY=@2", "@1"),
        ("http://a.test", "http_proxy=;ALL_PROXY=@2", "@2"),
        ("https://a.test", "all_proxy=@1;ALL_PROXY=@2", "@1"),
        ("http://a.test", "http_proxy=HTTP://me:p%40ss@@1/", "@1"),
        ("http://a.test", "all_proxy=@1;no_proxy=*", "direct"),
        ("http://a.test", "all_proxy=@1;no_proxy=b.test,*", "@1"),
        ("http://a.test", "all_proxy=@1;NO_PROXY=a.test", "direct"),
        ("http://a.test", "all_proxy=@1;NO_PROXY=a.test;no_proxy=b.test", "@1"),
        ("http://a.test", "all_proxy=@1;NO_PROXY=a.test;no_proxy=", "direct"),
        ("http://a.test", "all_proxy=@1;no_proxy=b.test , A.Test ,c.test", "direct"),
        ("http://a.test", "all_proxy=@1;no_proxy=,, ,.", "@1"),
        ("http://a.test", "all_proxy=@1;no_proxy=.a.test", "direct"),
        ("http://a.test", "all_proxy=@1;no_proxy=a.test.", "direct"),
        ("http://a.test.", "all_proxy=@1;no_proxy=a.test", "direct"),
        ("http://www.a.test", "all_proxy=@1;no_proxy=a.test", "direct"),
        ("http://www.a.test", "all_proxy=@1;no_proxy=*.a.test", "@1"),
        ("http://data.test", "all_proxy=@1;no_proxy=a.test", "@1"),
        ("http://a.test:81", "all_proxy=@1;no_proxy=a.test", "direct"),
        ("http://a.test:81", "all_proxy=@1;no_proxy=a.test:81", "@1"),
        ("http://localhost", "all_proxy=@1;no_proxy=127.0.0.1", "@1"),
        ("http://127.0.0.1", "all_proxy=@1", "@1"),
        ("http://127.0.0.1", "all_proxy=@1;no_proxy=localhost, 127.0.0.1", "direct"),
        ("http://127.0.0.1", "all_proxy=@1;no_proxy=0.0.1", "@1"),
        ("http://127.1.2.3", "all_proxy=@1;no_proxy=127.0.0.0/8", "direct"),
        ("http://127.1.2.3", "all_proxy=@1;no_proxy=127.1.3.9/23", "direct"),
        ("http://127.1.2.3", "all_proxy=@1;no_proxy=127.1.3.9/24", "@1"),
        ("http://127.1.2.3", "all_proxy=@1;no_proxy=127.1.2.3/33", "@1"),
        ("http://[::1]", "all_proxy=@1;no_proxy=::1", "direct"),
        ("http://[::1]", "all_proxy=@1;no_proxy=1::/64,127.0.0.0/8", "@1"),
    ];

    /// Lists that not every version of curl understands.
    const LENIENT_CASES: &[(&str, &str, &str)] = &[
        ("http://a.test", "all_proxy=@1;no_proxy=b.test a.test", "direct"),
        ("http://[::1]", "all_proxy=@1;no_proxy=0:0::1", "direct"),
        ("http://[::1]", "all_proxy=@1;no_proxy=::/64", "direct"),
    ];

    fn variables(text: &str) -> impl Iterator<Item = (&str, &str)> {
        text.split(';').map(|pair| pair.split_once('=').unwrap())
    }

    fn with_ports(text: &str, ports: [u16; 3]) -> String {
        let mut text = text.to_owned();
        for (word, port) in ["@1", "@2", "direct"].into_iter().zip(ports) {
            text = text.replace(word, &format!("127.0.0.1:{port}"));
        }
        text
    }

    fn choose(url: &str, environment: &str) -> Result<Option<Proxy>, Failure> {
        Proxy::for_url(&url.parse().unwrap(), |wanted| {
            let is_wanted = |&(name, value): &(&str, &str)| name == wanted && !value.is_empty();
            variables(environment).find(is_wanted).map(|(_, value)| value.to_owned())
        })
    }

    #[test]
    fn the_variables_choose_a_proxy() {
        for (url, environment, expected) in CASES.iter().chain(LENIENT_CASES) {
            let found = match choose(url, &with_ports(environment, [1, 2, 3])).unwrap() {
                Some(proxy) => proxy.origin.replace("http://127.0.0.1:", "@"),
                None => "direct".to_owned(),
            };
            assert_eq!(found, *expected, "{url} with {environment}");
        }
    }

    #[test]
    #[ignore = "needs curl"]
    fn curl_chooses_the_same_proxy() {
        let ports = [(); 3].map(|()| {
            let listener = TcpListener::bind("127.0.0.1:0").unwrap();
            let port = listener.local_addr().unwrap().port();
            std::thread::spawn(move || listener.incoming().for_each(drop));
            port
        });
        for (url, environment, expected) in CASES {
            let output = Command::new("curl")
                .env_clear()
                .env("PATH", std::env::var_os("PATH").unwrap())
                .envs(variables(&with_ports(environment, ports)))
                // Whatever the host, a direct request comes to the third listener.
                .args(["-q", "-v", "--connect-to", &with_ports("::direct", ports), url])
                .output()
                .unwrap();
            let log = String::from_utf8_lossy(&output.stderr);
            let trying = format!("Trying {}...", with_ports(expected, ports));
            assert!(log.contains(&trying), "{url} with {environment}: {log}");
        }
    }

    #[test]
    fn an_address_has_curls_defaults_and_is_shown_without_its_password() {
        for (text, origin) in [
            ("proxy.test", "http://proxy.test:1080"),
            ("http://proxy.test:80/", "http://proxy.test:80"),
            ("https://me:123@proxy.test", "https://proxy.test:443"),
            ("me:1@2@[::1]:3128", "http://[::1]:3128"),
        ] {
            let proxy = Proxy::parse("all_proxy", text).unwrap();
            assert_eq!(proxy.to_string(), format!("the proxy {origin} from `all_proxy`"));
        }
        for text in ["http://", "ftp://proxy.test", "proxy.test:x", "me:123/4@proxy.test", "a b"] {
            assert!(Proxy::parse("all_proxy", text).is_err(), "{text}");
        }
    }
}
