use super::pump::{Pump, socket_config};
use super::{NetworkLink, datagrams, trust};
use crate::protocol::{Offer, SUBPROTOCOL};
use crate::{Closed, ConnectOptions, Error, Transport, address::Address};
use futures_util::StreamExt;
use std::sync::{Arc, LazyLock, mpsc};
use std::{net::SocketAddr, time::Duration};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::{net::TcpStream, runtime::Handle};
use tokio_rustls::TlsConnector;
use tokio_rustls::rustls::{RootCertStore, pki_types::ServerName};
use tokio_tungstenite::tungstenite::{self, ClientRequestBuilder, Message, http::StatusCode};

/// How long the name look-up, the connection and the handshakes may take together.
const PATIENCE: Duration = Duration::from_secs(5);

/// One thread moves the bytes of every client in the process.
static SOCKETS: LazyLock<std::io::Result<Handle>> = LazyLock::new(|| {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let handle = runtime.handle().clone();
    std::thread::Builder::new()
        .name("tickwind-sockets".into())
        .spawn(move || runtime.block_on(std::future::pending::<()>()))?;
    Ok(handle)
});

/// [`connect`](crate::connect) with other options.
///
/// # Errors
/// As for `connect`; or the file to trust is unusable, or WebTransport is demanded and fails.
pub fn connect_with(url: &str, options: &ConnectOptions) -> Result<NetworkLink, Error> {
    let call = Call::new(url, options)?;
    on_socket_thread(
        url.trim(),
        async move {
            let (stream, peer) = call.open().await?;
            call.greet(stream, peer).await
        },
        PATIENCE,
    )
}

/// Waits for `work`, for no longer than `patience`.
pub(super) fn on_socket_thread<T: Send + 'static>(
    url: &str,
    work: impl Future<Output = Result<T, Error>> + Send + 'static,
    patience: Duration,
) -> Result<T, Error> {
    let sockets = SOCKETS.as_ref().map_err(|cause| unreachable(url, cause))?;
    let (answer, answered) = mpsc::channel();
    let silence = unreachable(url, format!("no answer in {} s", patience.as_secs()));
    sockets.spawn(async move {
        _ = answer.send(tokio::time::timeout(patience, work).await.unwrap_or(Err(silence)));
    });
    answered.recv().map_err(|_| unreachable(url, "the socket thread has stopped"))?
}

pub(super) trait Stream: AsyncRead + AsyncWrite + Unpin + Send {}

impl<S: AsyncRead + AsyncWrite + Unpin + Send> Stream for S {}

/// One attempt to connect.
pub(super) struct Call {
    /// As it was typed.
    pub url: String,
    pub address: Address,
    /// `None` without TLS.
    roots: Option<Arc<RootCertStore>>,
    transport: Transport,
}

impl Call {
    pub fn new(url: &str, options: &ConnectOptions) -> Result<Self, Error> {
        let (address, url) = (Address::parse(url)?, url.trim().to_owned());
        if options.trust.is_some() && !address.secure {
            let cause = "a certificate to trust was given, but the address is not https".to_owned();
            return Err(Error::Tls { url, cause });
        }
        let roots = address.secure.then(|| trust::roots(options.trust.as_deref())).transpose()?;
        Ok(Self { url, address, roots, transport: options.transport })
    }

    pub async fn open(&self) -> Result<(Box<dyn Stream>, SocketAddr), Error> {
        let failed = |cause| unreachable(&self.url, cause);
        let host = self.address.host.trim_matches(['[', ']']);
        let stream = TcpStream::connect((host, self.address.port)).await.map_err(failed)?;
        stream.set_nodelay(true).map_err(failed)?;
        let peer = stream.peer_addr().map_err(failed)?;
        let Some(roots) = self.roots.clone() else { return Ok((Box::new(stream), peer)) };

        let refused = |cause| Error::Tls { url: self.url.clone(), cause };
        let name =
            ServerName::try_from(host.to_owned()).map_err(|cause| refused(cause.to_string()))?;
        let config = trust::client_tls_with(roots);
        let stream = TlsConnector::from(Arc::new(config)).connect(name, stream).await;
        let advice = "its certificate must be trusted here, and a server without TLS needs http://";
        let stream = stream.map_err(|cause| refused(format!("{cause}; {advice}")))?;
        Ok((Box::new(stream), peer))
    }

    async fn greet(self, stream: Box<dyn Stream>, peer: SocketAddr) -> Result<NetworkLink, Error> {
        let uri = self.address.to_string().parse().map_err(|_| Error::BadUrl {
            url: self.url.clone(),
            cause: "its path holds a character that needs percent-encoding",
        })?;
        let request = ClientRequestBuilder::new(uri).with_sub_protocol(SUBPROTOCOL);
        let opened =
            tokio_tungstenite::client_async_with_config(request, stream, Some(socket_config()));
        let (mut socket, _) = opened.await.map_err(|error| self.refusal(Some(error)))?;
        let Some(Ok(Message::Text(greeting))) = socket.next().await else {
            return Err(self.refusal(None));
        };
        let offer = Offer::parse(&greeting).filter(|_| self.transport != Transport::WebSocket);
        let (url, demanded) = (self.url.clone(), self.transport == Transport::WebTransport);
        let upgrade = async move {
            let offer = offer.ok_or("the server does not offer it")?;
            datagrams::open(&offer, &self.address, peer, self.roots).await
        };

        if !demanded {
            let (link, pump) = Pump::new(peer, true);
            let line = pump.line.clone();
            tokio::spawn(pump.run(socket));
            tokio::spawn(async move {
                if let Ok(session) = upgrade.await {
                    line.attach(session).await;
                }
            });
            return Ok(link);
        }
        let session = upgrade.await.map_err(|cause| Error::NoWebTransport { url, cause })?;
        let (link, pump) = Pump::new(peer, true);
        let (line, carrying) = (pump.line.clone(), pump.line.attach(session));
        tokio::spawn(pump.run(socket));
        tokio::spawn(async move {
            carrying.await;
            // If the server has chosen to close, the WebSocket is about to say so.
            tokio::time::sleep(super::pump::LINGER).await;
            line.end(Closed::lost("WebTransport has stopped working"));
        });
        Ok(link)
    }

    fn refusal(&self, error: Option<tungstenite::Error>) -> Error {
        let url = self.url.clone();
        let cause = match error {
            Some(tungstenite::Error::Http(answer)) => match answer.status() {
                StatusCode::SERVICE_UNAVAILABLE => return Error::Full { url },
                StatusCode::TOO_MANY_REQUESTS => return Error::TooManyFromAddress { url },
                status => format!("it answered {status}"),
            },
            _ if self.address.secure => "it gave no Tickwind greeting".to_owned(),
            _ => "it gave no Tickwind greeting; one with TLS needs https://".to_owned(),
        };
        Error::NotTickwind { url, cause }
    }
}

pub(super) fn unreachable(url: &str, cause: impl ToString) -> Error {
    Error::Unreachable { url: url.to_owned(), cause: cause.to_string() }
}
