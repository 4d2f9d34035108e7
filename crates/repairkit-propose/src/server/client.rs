//! One call of `chat/completions`. Only this file sees the key, and nothing here is `Debug`.

use std::net::IpAddr;
use std::sync::Arc;
use std::sync::mpsc;
use std::time::Duration;
use std::{env, fs, thread};

use serde_json::Value;
use ureq::http::{HeaderValue, Response, Uri};
use ureq::tls::{PemItem, RootCerts, TlsConfig, parse_pem};
use ureq::{Agent, Proxy};

use super::completion::{Completion, error_message, pause_in_body, pause_in_header};
use crate::fault::{ANSWER_BYTES, excerpt};
use crate::retry::{Retry, Stop};
use crate::{Error, Fault};

const KEY: &str = "REPAIRKIT_API_KEY";
const CERTIFICATES: &str = "SSL_CERT_FILE";
/// A longer time-out could overflow the clock.
const YEAR: Duration = Duration::from_secs(365 * 24 * 3600);

#[derive(Clone)]
pub(super) struct Client {
    agent: Agent,
    uri: Uri,
    key: Option<String>,
    timeout: Duration,
}

impl Client {
    pub fn new(url: &str, timeout: Duration) -> Result<Self, Error> {
        let uri = format!("{}/chat/completions", url.trim_end_matches('/')).parse::<Uri>();
        // A model's name is printed and stored, so it must have no place for a secret.
        let uri = (uri.ok())
            .filter(has_address)
            .filter(|_| !url.contains(['@', '?', '#']))
            .ok_or(Error::BadUrl)?;
        #[allow(
            deprecated,
            reason = "it lacks only post-quantum key exchange, and is quick to build"
        )]
        let cryptography = Arc::new(rustls::crypto::ring::default_provider());
        let mut tls = TlsConfig::builder().unversioned_rustls_crypto_provider(cryptography);
        if uri.scheme_str() == Some("https") {
            tls = tls.root_certs(root_certificates()?);
        }
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .proxy(proxy(&uri, |name| env::var(name).ok()))
            .timeout_global(Some(timeout.min(YEAR)))
            .http_status_as_error(false)
            // Neither the key nor the code goes anywhere but to the URL that was named.
            .max_redirects(0)
            .user_agent(concat!("repairkit/", env!("CARGO_PKG_VERSION")));
        Ok(Self {
            agent: config.build().new_agent(),
            uri,
            key: key()?,
            timeout,
        })
    }

    /// At least one choice. The call runs on its own thread, which a cancelled caller leaves behind.
    pub fn complete(&self, body: &Value, retry: &Retry) -> Result<Completion, Stop> {
        let (client, body) = (self.clone(), body.to_string());
        let (sender, result) = mpsc::channel();
        thread::Builder::new()
            .spawn(move || drop(sender.send(client.call(&body))))
            .map_err(|cause| Fault::Connection(cause.to_string()))?;
        retry.wait(self.timeout, |time| result.recv_timeout(time).ok())
    }

    fn call(&self, body: &str) -> Result<Completion, Fault> {
        let response = self.post(body).map_err(|cause| match cause {
            ureq::Error::Timeout(_) => Fault::TimedOut(self.timeout),
            ureq::Error::BodyExceedsLimit(_) => Fault::TooLarge,
            _ => Fault::Connection(self.quote(&cause.to_string())),
        })?;
        let header = |name| response.headers().get(name)?.to_str().ok();
        let (status, text) = (response.status(), response.body());
        if !status.is_success() {
            let message = match header("location").filter(|_| status.is_redirection()) {
                Some(location) => format!("a redirect to {location}, which is not followed"),
                None if text.trim().is_empty() => status.canonical_reason().unwrap_or("").into(),
                None => error_message(text).unwrap_or_else(|| text.clone()),
            };
            return Err(Fault::Status {
                status: status.as_u16(),
                message: self.quote(&message),
                retry_after: (header("retry-after").and_then(pause_in_header))
                    .or_else(|| pause_in_body(text)),
            });
        }
        let cause = match serde_json::from_str::<Completion>(text) {
            Ok(completion) if !completion.choices.is_empty() => return Ok(completion),
            Ok(_) => "it has no choices".into(),
            Err(cause) => self.quote(&cause.to_string()),
        };
        let answer = self.quote(text);
        Err(Fault::Malformed { cause, answer })
    }

    fn post(&self, body: &str) -> Result<Response<String>, ureq::Error> {
        let mut request = self.agent.post(&self.uri).content_type("application/json");
        if let Some(key) = &self.key {
            request = request.header("authorization", format!("Bearer {key}"));
        }
        let (head, mut body) = request.send(body)?.into_parts();
        let bytes = body.with_config().limit(ANSWER_BYTES).read_to_vec()?;
        let text = String::from_utf8_lossy(&bytes).into_owned();
        Ok(Response::from_parts(head, text))
    }

    /// A server's text for a message. Some repeat a key that they refuse.
    fn quote(&self, text: &str) -> String {
        let Some(key) = &self.key else {
            return excerpt(text);
        };
        let in_json = key.replace('/', "\\/");
        excerpt(&text.replace(key, "[key]").replace(&in_json, "[key]"))
    }
}

fn key() -> Result<Option<String>, Error> {
    let key = env::var_os(KEY).unwrap_or_default();
    let key = key.to_string_lossy().trim().to_owned();
    if !key.is_ascii() || HeaderValue::from_str(&key).is_err() {
        let problem = "holds a character that a key cannot have".into();
        return Err(Error::Environment { name: KEY, problem });
    }
    Ok(Some(key).filter(|key| !key.is_empty()))
}

/// Mozilla's, unless the user names others, as a server with a private certificate needs.
fn root_certificates() -> Result<RootCerts, Error> {
    let Some(path) = env::var_os(CERTIFICATES).filter(|path| !path.is_empty()) else {
        return Ok(RootCerts::WebPki);
    };
    let pem = fs::read(path).map_err(|cause| Error::Environment {
        name: CERTIFICATES,
        problem: format!("names a file that cannot be read: {cause}"),
    })?;
    let certificates = parse_pem(&pem).filter_map(|item| match item {
        Ok(PemItem::Certificate(certificate)) => Some(certificate),
        _ => None,
    });
    Ok(certificates.into())
}

/// A port that is no number would be taken for the scheme's default.
fn has_address(uri: &Uri) -> bool {
    (uri.authority()).is_some_and(|authority| {
        !authority.host().is_empty()
            && (authority.port().is_some() || *authority == *authority.host())
    })
}

fn is_loopback(uri: &Uri) -> bool {
    let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|it: IpAddr| it.is_loopback())
}

/// The proxy of the URL's scheme. ureq by itself takes the first that is set, whatever its scheme.
fn proxy(uri: &Uri, variable: impl Fn(&str) -> Option<String>) -> Option<Proxy> {
    let names = [uri.scheme_str()?, "all"].map(|scheme| format!("{scheme}_proxy"));
    let mut values =
        (names.iter()).flat_map(|name| [variable(name), variable(&name.to_uppercase())]);
    let address = values.find_map(|value| value.filter(|address| !address.is_empty()))?;
    let is_exempt = Proxy::try_from_env().is_some_and(|proxy| proxy.is_no_proxy(uri));
    Proxy::new(&address)
        .ok()
        .filter(|_| !is_exempt && !is_loopback(uri))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_server_is_reached_through_the_proxy_of_its_scheme() {
        for (url, set, expected) in [
            ("http://lan.invalid", "HTTPS_PROXY", None),
            ("https://lan.invalid", "HTTP_PROXY", None),
            (
                "http://lan.invalid",
                "HTTPS_PROXY http_proxy",
                Some("http-proxy"),
            ),
            (
                "https://lan.invalid",
                "ALL_PROXY HTTPS_PROXY",
                Some("HTTPS-PROXY"),
            ),
            (
                "http://lan.invalid",
                "ALL_PROXY HTTPS_PROXY",
                Some("ALL-PROXY"),
            ),
            ("http://127.0.0.1", "HTTP_PROXY", None),
        ] {
            let variable = |name: &str| set.contains(name).then(|| name.replace('_', "-"));
            let proxy = super::proxy(&url.parse().unwrap(), variable);
            assert_eq!(
                proxy.as_ref().map(|proxy| proxy.host()),
                expected,
                "{url} {set}"
            );
        }
    }
}
