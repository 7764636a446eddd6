use crate::{Error, protocol::SOCKET_PATH};
use std::fmt;

/// A server, from what a person typed or pasted. It displays as the socket's URL.
#[derive(Debug, PartialEq)]
pub(crate) struct Address {
    pub(crate) secure: bool,
    /// A name or an IP address, in brackets if it is IPv6.
    pub(crate) host: String,
    pub(crate) port: u16,
    path: String,
}

impl Address {
    /// An `http` URL names the page, so the socket is `play` beside it. A `ws` URL names the socket.
    pub(crate) fn parse(url: &str) -> Result<Self, Error> {
        let bad = |cause| Error::BadUrl { url: url.to_owned(), cause };
        let text = url.trim();
        if !text.chars().all(|letter| letter.is_ascii_graphic()) {
            return Err(bad("it holds a space or a character outside ASCII"));
        }
        let (scheme, rest) = text.split_once("://").unwrap_or(("http", text));
        let (secure, names_page) = match scheme.to_ascii_lowercase().as_str() {
            "http" => (false, true),
            "https" => (true, true),
            "ws" => (false, false),
            "wss" => (true, false),
            _ => return Err(bad("the scheme is neither http nor ws")),
        };
        let rest = rest.split(['?', '#']).next().unwrap_or_default();
        let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let (host, port) = match authority.rsplit_once(':') {
            Some((host, port)) if !authority.ends_with(']') => {
                let port = port.parse::<u16>().ok().filter(|&port| port != 0);
                (host, port.ok_or_else(|| bad("the port is not a number from 1 to 65535"))?)
            }
            _ => (authority, if secure { 443 } else { 80 }),
        };
        if !is_host(host) {
            return Err(bad("it has no host name or IP address"));
        }
        let path = if names_page || path.len() <= 1 {
            format!("{}{SOCKET_PATH}", path.rsplit_once('/').map_or("", |(folder, _)| folder))
        } else {
            path.to_owned()
        };
        Ok(Self { secure, host: host.to_ascii_lowercase(), port, path })
    }

    /// The path of `file` in the socket's folder.
    pub(crate) fn path_beside(&self, file: &str) -> String {
        format!("{}/{file}", self.path.rsplit_once('/').map_or("", |(folder, _)| folder))
    }
}

/// The HTTP address of `file`, beside the page of the server that [`connect`](crate::connect) would reach.
///
/// # Errors
/// If the URL makes no sense.
pub fn url_beside(url: &str, file: &str) -> Result<String, Error> {
    let address = Address::parse(url)?;
    let scheme = if address.secure { "https" } else { "http" };
    Ok(format!("{scheme}://{}:{}{}", address.host, address.port, address.path_beside(file)))
}

/// The name or IP address, in lower case, of the machine that [`connect`](crate::connect) would reach.
///
/// # Errors
/// If the URL makes no sense.
pub fn host_of(url: &str) -> Result<String, Error> {
    Address::parse(url).map(|address| address.host)
}

fn is_host(host: &str) -> bool {
    if let Some(inner) = host.strip_prefix('[').and_then(|host| host.strip_suffix(']')) {
        return inner.parse::<std::net::Ipv6Addr>().is_ok();
    }
    let allowed = |letter: char| letter.is_ascii_alphanumeric() || "-._".contains(letter);
    host.chars().all(allowed) && !host.chars().all(|letter| letter.is_ascii_digit())
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { secure, host, port, path } = self;
        write!(f, "{}://{host}:{port}{path}", if *secure { "wss" } else { "ws" })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usual_spelling_finds_the_socket() {
        for (typed, socket) in [
            ("127.0.0.1:8080", "ws://127.0.0.1:8080/play"),
            (" HTTP://localhost:8080/?name=a#b\n", "ws://localhost:8080/play"),
            ("http://example.test/games/index.html", "ws://example.test:80/games/play"),
            ("https://example.test", "wss://example.test:443/play"),
            ("ws://[::1]:9/", "ws://[::1]:9/play"),
            ("ws://[::1]/room/3", "ws://[::1]:80/room/3"),
        ] {
            assert_eq!(Address::parse(typed).unwrap().to_string(), socket);
        }
    }

    #[test]
    fn nonsense_is_refused() {
        for typed in ["", "8080", ":80", "a:b", "a:0", "a:70000", "ftp://a", "a b", "::1", "u@a"] {
            assert!(matches!(Address::parse(typed), Err(Error::BadUrl { .. })), "{typed}");
        }
    }
}
