//! A host's certificate: from files, or made on the spot.

use crate::Error;
use crate::native::{provider, read_certificates};
use std::sync::{Arc, PoisonError, RwLock};
use std::{io, path::Path, time::Duration};
use tokio_rustls::rustls::pki_types::{PrivateKeyDer, PrivatePkcs8KeyDer, pem::PemObject};
use tokio_rustls::rustls::server::{ClientHello, ResolvesServerCert};
use tokio_rustls::rustls::sign::CertifiedKey;
use tokio_rustls::rustls::{self, ServerConfig};
use wtransport::tls::self_signed::time::OffsetDateTime;

pub(super) const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// Its clones, and the configurations made from them, all follow a [`reload`](Self::reload).
#[derive(Clone, Debug)]
pub(super) struct Certificate {
    pair: Arc<CurrentPair>,
    /// What a client has to be told, when no authority vouches for it.
    pub hash: Option<[u8; 32]>,
}

#[derive(Debug)]
struct CurrentPair(RwLock<Arc<CertifiedKey>>);

impl ResolvesServerCert for CurrentPair {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        Some(self.0.read().unwrap_or_else(PoisonError::into_inner).clone())
    }
}

impl Certificate {
    fn new(pair: CertifiedKey, hash: Option<[u8; 32]>) -> Self {
        Self { pair: Arc::new(CurrentPair(RwLock::new(Arc::new(pair)))), hash }
    }

    pub fn from_files(certificate: &Path, key: &Path) -> Result<Self, Error> {
        Ok(Self::new(read_pair(certificate, key)?, None))
    }

    /// Uses these files for later handshakes, unless they are unusable.
    pub fn reload(&self, certificate: &Path, key: &Path) -> Result<(), Error> {
        let pair = Arc::new(read_pair(certificate, key)?);
        *self.pair.0.write().unwrap_or_else(PoisonError::into_inner) = pair;
        Ok(())
    }

    /// It starts yesterday, for the sake of clients whose clocks are slow.
    pub fn self_signed(days: u32) -> io::Result<Self> {
        let identity = wtransport::Identity::self_signed_builder()
            .subject_alt_names(["localhost", "127.0.0.1", "::1"])
            .not_before(OffsetDateTime::now_utc() - DAY)
            .validity_days(days)
            .build()
            .map_err(io::Error::other)?;
        let own = &identity.certificate_chain().as_slice()[0];
        let secret = PrivatePkcs8KeyDer::from(identity.private_key().secret_der().to_vec());
        let pair =
            CertifiedKey::from_der(vec![own.der().to_vec().into()], secret.into(), &provider());
        Ok(Self::new(pair.map_err(io::Error::other)?, Some(*own.hash().as_ref())))
    }

    /// For a server that speaks one application protocol.
    pub fn config(&self, protocol: &[u8]) -> io::Result<ServerConfig> {
        let mut config = ServerConfig::builder_with_provider(provider())
            .with_safe_default_protocol_versions()
            .map_err(io::Error::other)?
            .with_no_client_auth()
            .with_cert_resolver(self.pair.clone());
        config.alpn_protocols = vec![protocol.to_vec()];
        Ok(config)
    }
}

fn read_pair(certificate: &Path, key: &Path) -> Result<CertifiedKey, Error> {
    let chain = read_certificates(certificate)?;
    let refuse = |cause| Error::Certificate { file: key.into(), cause };
    let text = std::fs::read(key).map_err(|cause| refuse(cause.to_string()))?;
    let secret = PrivateKeyDer::from_pem_slice(&text)
        .map_err(|_| refuse("it holds no unencrypted private key in PEM form".to_owned()))?;
    CertifiedKey::from_der(chain, secret, &provider()).map_err(|cause| match cause {
        rustls::Error::InconsistentKeys(_) => {
            refuse(format!("it is not the key of {}", certificate.display()))
        }
        other => refuse(other.to_string()),
    })
}
