//! Calls that only programs on this machine can make, and only with a secret.
//!
//! A web page can send requests to loopback too. One that names it by another host, as by rebinding its own
//! name, is told apart by `Host`, and any other by `Origin`, which no script can set.

use super::asked::is_page_of;
use axum::body::to_bytes;
use axum::extract::{Extension, Request, State};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header, uri::Authority};
use axum::response::{IntoResponse, Response};
use ring::digest::{SHA256, digest};
use std::{fmt, net::SocketAddr, path::Path, sync::Arc};

/// The most bytes of one call.
const MAX_BODY: usize = 1 << 20;

type Answer = dyn Fn(&str, &[u8]) -> Result<String, String> + Send + Sync;

/// Answers `POST /NAME` from this machine, given `Authorization: Bearer SECRET`.
#[derive(Clone)]
#[non_exhaustive]
pub struct LocalRoute {
    /// The port on loopback whose pages may call, besides the host's own. None unless set.
    pub pages: Option<u16>,
    /// Whether those pages need no secret, and so nor does a program here that poses as one. False unless set.
    pub trusts_pages: bool,
    /// The name and the text of each file that `GET` gives with no secret. None unless set.
    pub files: &'static [(&'static str, &'static str)],
    secret: String,
    answer: Arc<Answer>,
}

impl LocalRoute {
    /// `answer` is given the name and the body, on a thread that may wait. It gives JSON, which is sent with
    /// status 200, or an error's text, with 400.
    pub fn new(
        secret: &str,
        answer: impl Fn(&str, &[u8]) -> Result<String, String> + Send + Sync + 'static,
    ) -> Self {
        Self {
            pages: None,
            trusts_pages: false,
            files: &[],
            secret: secret.into(),
            answer: Arc::new(answer),
        }
    }

    fn admits(&self, peer: SocketAddr, headers: &HeaderMap) -> bool {
        let text = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default());
        let host = text(header::HOST).unwrap_or_default();
        peer.ip().is_loopback()
            && loopback_port(host).is_some()
            && text(header::ORIGIN).is_none_or(|it| is_page_of(it, host) || self.is_of_pages(it))
    }

    fn is_of_pages(&self, origin: &str) -> bool {
        let port = origin.split_once("://").and_then(|(_, page)| loopback_port(page));
        port.is_some() && port == self.pages
    }

    async fn answer(self, request: Request) -> Response {
        let name = request.uri().path().trim_start_matches('/').to_owned();
        let given = request.headers().get(header::AUTHORIZATION).map(HeaderValue::as_bytes);
        // The time that comparing two hashes takes tells nothing of the secret.
        let [given, wanted] =
            [given.unwrap_or_default(), format!("Bearer {}", self.secret).as_bytes()]
                .map(|text| digest(&SHA256, text));
        let origin = request.headers().get(header::ORIGIN).and_then(|it| it.to_str().ok());
        let is_trusted = self.trusts_pages && origin.is_some_and(|it| self.is_of_pages(it));
        match *request.method() {
            Method::OPTIONS => {
                let allowed = (header::ACCESS_CONTROL_ALLOW_HEADERS, "authorization");
                [allowed, (header::ACCESS_CONTROL_MAX_AGE, "600")].into_response()
            }
            Method::POST if is_trusted || given.as_ref() == wanted.as_ref() => {
                let Ok(body) = to_bytes(request.into_body(), MAX_BODY).await else {
                    return (StatusCode::PAYLOAD_TOO_LARGE, "a call may be 1 MiB").into_response();
                };
                match tokio::task::spawn_blocking(move || (self.answer)(&name, &body)).await {
                    Ok(Ok(json)) => {
                        ([(header::CONTENT_TYPE, "application/json")], json).into_response()
                    }
                    Ok(Err(cause)) => (StatusCode::BAD_REQUEST, cause).into_response(),
                    Err(cause) => (StatusCode::BAD_REQUEST, cause.to_string()).into_response(),
                }
            }
            Method::POST => (StatusCode::UNAUTHORIZED, "the secret is wrong").into_response(),
            _ => {
                let name = if name.is_empty() { "index.html" } else { &name };
                let kind = [(header::CONTENT_TYPE, super::site::media_type(Path::new(name)))];
                let file = self.files.iter().find(|file| file.0 == name);
                file.map(|file| (kind, file.1)).ok_or(StatusCode::NOT_FOUND).into_response()
            }
        }
    }
}

impl fmt::Debug for LocalRoute {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("LocalRoute")
    }
}

/// The port of `HOST:PORT`, if the host is loopback.
fn loopback_port(authority: &str) -> Option<u16> {
    let authority: Authority = authority.parse().ok()?;
    authority.port_u16().filter(|_| ["127.0.0.1", "localhost", "[::1]"].contains(&authority.host()))
}

pub(super) async fn serve(
    State(route): State<LocalRoute>,
    Extension(peer): Extension<SocketAddr>,
    request: Request,
) -> Response {
    if !route.admits(peer, request.headers()) {
        let reason = "only this machine's programs, and the game's own page, may call";
        return (StatusCode::FORBIDDEN, reason).into_response();
    }
    let origin = request.headers().get(header::ORIGIN).cloned();
    let mut response = route.answer(request).await;
    let headers = response.headers_mut();
    headers.extend(origin.map(|origin| (header::ACCESS_CONTROL_ALLOW_ORIGIN, origin)));
    headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}
