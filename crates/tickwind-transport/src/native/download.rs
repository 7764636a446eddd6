//! Fetching one file from a server.

use super::client::{Call, on_socket_thread, unreachable};
use crate::{ConnectOptions, Error};
use hyper::body::Body;
use hyper::{Request, StatusCode, header};
use hyper_util::rt::TokioIo;
use std::{future::poll_fn, pin::Pin, time::Duration};

/// A download is given this long, and a second more for each of that many bytes.
const PATIENCE: (Duration, u64) = (Duration::from_secs(15), 16 << 10);

/// Waits for `file`, from beside the page of the server that [`connect`](crate::connect) would reach.
///
/// # Errors
/// If the server cannot be reached, does not have it, or sends over `max_bytes`.
pub fn download(
    url: &str,
    file: &str,
    max_bytes: u64,
    options: &ConnectOptions,
) -> Result<Vec<u8>, Error> {
    let call = Call::new(url, options)?;
    let request = Request::get(call.address.path_beside(file))
        .header(header::HOST, format!("{}:{}", call.address.host, call.address.port))
        .body(String::new())
        .map_err(|cause| unreachable(url, cause))?;
    let work = async move {
        let failed = |cause| unreachable(&call.url, cause);
        let stream = TokioIo::new(call.open().await?.0);
        let (mut sender, connection) =
            hyper::client::conn::http1::handshake(stream).await.map_err(failed)?;
        tokio::spawn(connection);
        let (mut response, mut bytes) =
            (sender.send_request(request).await.map_err(failed)?, Vec::new());
        if response.status() != StatusCode::OK {
            return Err(unreachable(&call.url, format!("it answered {}", response.status())));
        }
        while let Some(frame) =
            poll_fn(|waker| Pin::new(response.body_mut()).poll_frame(waker)).await
        {
            bytes.extend_from_slice(&frame.map_err(failed)?.into_data().unwrap_or_default());
            if bytes.len() as u64 > max_bytes {
                return Err(unreachable(&call.url, format!("it sent more than {max_bytes} bytes")));
            }
        }
        Ok(bytes)
    };
    on_socket_thread(url, work, PATIENCE.0 + Duration::from_secs(max_bytes / PATIENCE.1))
}
