//! Whose certificates are believed.

use crate::Error;
use std::path::Path;
use std::sync::{Arc, LazyLock};
use tokio_rustls::rustls::crypto::{CryptoProvider, ring};
use tokio_rustls::rustls::pki_types::{CertificateDer, pem::PemObject};
use tokio_rustls::rustls::{ClientConfig, RootCertStore};

/// Named each time, so that a game is free to install another default for its own use.
#[allow(deprecated, reason = "`ring` has no post-quantum key exchange, but builds in seconds")]
pub(crate) fn provider() -> Arc<CryptoProvider> {
    Arc::new(ring::default_provider())
}

pub(super) fn system_roots() -> Arc<RootCertStore> {
    static ROOTS: LazyLock<Arc<RootCertStore>> =
        LazyLock::new(|| Arc::new(wtransport::tls::build_native_cert_store()));
    ROOTS.clone()
}

/// A client's TLS that believes the system's authorities, for whatever else a server connects to.
pub fn client_tls() -> ClientConfig {
    client_tls_with(system_roots())
}

pub(super) fn client_tls_with(roots: Arc<RootCertStore>) -> ClientConfig {
    let versions =
        ClientConfig::builder_with_provider(provider()).with_safe_default_protocol_versions();
    versions
        .expect("`ring` has the default versions")
        .with_root_certificates(roots)
        .with_no_client_auth()
}

/// The system's authorities, and those of a PEM file.
pub(super) fn roots(extra: Option<&Path>) -> Result<Arc<RootCertStore>, Error> {
    let mut roots = system_roots();
    let Some(file) = extra else { return Ok(roots) };
    for certificate in read_certificates(file)? {
        let added = Arc::make_mut(&mut roots).add(certificate);
        added
            .map_err(|cause| Error::Certificate { file: file.into(), cause: cause.to_string() })?;
    }
    Ok(roots)
}

pub(crate) fn read_certificates(file: &Path) -> Result<Vec<CertificateDer<'static>>, Error> {
    let refuse = |cause| Error::Certificate { file: file.into(), cause };
    let text = std::fs::read(file).map_err(|cause| refuse(cause.to_string()))?;
    let chain: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(&text).collect();
    let chain = chain.ok().filter(|chain| !chain.is_empty());
    chain.ok_or_else(|| refuse("it holds no certificate in PEM form".to_owned()))
}
