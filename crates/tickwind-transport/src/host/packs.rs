//! Files that are named for their contents, which anyone may fetch and any cache may keep for good.

use super::site::KEEP_FOR_GOOD;
use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use std::{fmt, sync::Arc};

type Find = dyn Fn(&str) -> Option<Bytes> + Send + Sync;

/// Answers `/packs/NAME` from memory.
#[derive(Clone)]
pub struct PackRoute(Arc<Find>);

impl PackRoute {
    /// `find` gives the bytes of a name, which must never change. It runs on the thread that moves every
    /// packet, so it must be quick.
    pub fn new<B: AsRef<[u8]> + Send + 'static>(
        find: impl Fn(&str) -> Option<B> + Send + Sync + 'static,
    ) -> Self {
        Self(Arc::new(move |name| find(name).map(Bytes::from_owner)))
    }
}

impl fmt::Debug for PackRoute {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("/packs/")
    }
}

pub(super) async fn serve(State(route): State<PackRoute>, Path(name): Path<String>) -> Response {
    let headers = |caching| {
        [
            (header::CACHE_CONTROL, caching),
            (header::CONTENT_TYPE, "application/octet-stream"),
            (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
            // A page may have come from elsewhere.
            (header::ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
        ]
    };
    match (route.0)(&name) {
        Some(bytes) => (headers(KEEP_FOR_GOOD), bytes).into_response(),
        // Another server of the fleet may have it, so a cache must not remember this.
        None => (StatusCode::NOT_FOUND, headers("no-store")).into_response(),
    }
}
