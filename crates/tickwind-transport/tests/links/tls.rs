use crate::site::ANY_PORT;
use crate::websocket::eventually;
use crate::webtransport::talk_by;
use std::{fs, path::Path, path::PathBuf};
use tickwind_transport::{ConnectOptions, Error, Host, HostOptions, Tls, connect, connect_with};

/// A fresh certificate for loopback, and its key.
fn pem_files(name: &str) -> [PathBuf; 2] {
    let identity = wtransport::Identity::self_signed(["127.0.0.1"]).unwrap();
    let certificate = identity.certificate_chain().as_slice()[0].to_pem();
    [("crt", certificate), ("key", identity.private_key().to_secret_pem())].map(|(kind, text)| {
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}.{kind}"));
        fs::write(&path, text).unwrap();
        path
    })
}

fn host(tls: Tls) -> Result<Host, Error> {
    let mut options = HostOptions::default();
    options.tls = tls;
    Host::bind_with(ANY_PORT, options)
}

#[test]
fn certificate_files_serve_both_transports_to_a_client_that_trusts_them() {
    let [certificate, key] = pem_files("trusted");
    let mut options = ConnectOptions::default();
    options.trust = Some(certificate.clone());
    let host = host(Tls::Files { certificate, key }).unwrap();
    let mut client = connect_with(&host.url(), &options).unwrap();
    talk_by("webtransport", &mut client, &mut eventually(|| host.accept()));
    assert!(matches!(connect(&host.url()), Err(Error::Tls { .. })));
}

#[test]
fn a_reloaded_certificate_serves_both_transports_and_a_bad_one_changes_nothing() {
    let ([certificate, key], renewed) = (pem_files("expiring"), pem_files("renewed"));
    let host = host(Tls::Files { certificate: certificate.clone(), key: key.clone() }).unwrap();
    let connect = |trusted: &Path| {
        let mut options = ConnectOptions::default();
        options.trust = Some(trusted.into());
        connect_with(&host.url(), &options)
    };
    let mut early = (connect(&certificate).unwrap(), eventually(|| host.accept()));

    fs::copy(&renewed[1], &key).unwrap();
    assert!(host.reload_certificate().unwrap_err().to_string().contains("it is not the key of"));
    assert!(matches!(connect(&renewed[0]), Err(Error::Tls { .. })));
    drop((connect(&certificate).unwrap(), eventually(|| host.accept())));

    fs::copy(&renewed[0], &certificate).unwrap();
    assert!(host.reload_certificate().unwrap());
    talk_by("webtransport", &mut connect(&renewed[0]).unwrap(), &mut eventually(|| host.accept()));
    talk_by("webtransport", &mut early.0, &mut early.1);
}

#[test]
fn the_wrong_scheme_or_an_unknown_signer_is_named() {
    let (plain, secure) = (host(Tls::Off).unwrap(), host(Tls::SelfSigned).unwrap());
    for (url, words) in [
        (secure.url(), "UnknownIssuer"),
        (secure.local_addr().to_string(), "needs https://"),
        (format!("wss://{}", plain.local_addr()), "needs http://"),
    ] {
        let line = connect(&url).unwrap_err().to_string();
        assert!(line.contains(words), "{line}");
    }
}

#[test]
fn an_unusable_file_is_named() {
    let ([certificate, key], [_, other_key]) = (pem_files("one"), pem_files("other"));
    for (certificate, key, words) in [
        (&certificate, &other_key, "other.key for TLS: it is not the key of"),
        (&key, &key, "one.key for TLS: it holds no certificate"),
        (&certificate, &certificate, "one.crt for TLS: it holds no unencrypted private key"),
        (&certificate, &key.with_extension("absent"), "one.absent for TLS"),
    ] {
        let tls = Tls::Files { certificate: certificate.clone(), key: key.clone() };
        let line = host(tls).unwrap_err().to_string();
        assert!(line.contains(words), "{line}");
    }
}
