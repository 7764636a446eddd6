use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, SocketAddr, SocketAddrV4, TcpStream};
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};
use tickwind_transport::{Error, Host};

pub const ANY_PORT: SocketAddr = SocketAddr::V4(SocketAddrV4::new(Ipv4Addr::LOCALHOST, 0));

pub struct Answer {
    pub status: u16,
    headers: BTreeMap<String, String>,
    body: String,
}

pub fn request(host: &Host, path: &str, headers: &str) -> Answer {
    let mut stream = TcpStream::connect(host.local_addr()).unwrap();
    write!(stream, "GET {path} HTTP/1.1\r\nHost: game:1\r\n{headers}\r\n").unwrap();
    let mut reader = BufReader::new(stream);
    let mut lines = (&mut reader).lines().map(Result::unwrap);
    let status = lines.next().unwrap()[9..12].parse().unwrap();
    let headers: BTreeMap<_, _> = lines
        .map_while(|line| line.split_once(": ").map(|(a, b)| (a.to_owned(), b.to_owned())))
        .collect();
    let length = headers.get("content-length").map_or(0, |length| length.parse().unwrap());
    let mut body = Vec::new();
    reader.take(length).read_to_end(&mut body).unwrap();
    assert_eq!(body.len() as u64, length);
    Answer { status, headers, body: String::from_utf8_lossy(&body).into() }
}

/// A host of a fresh folder, which has `secret.txt` beside it.
fn host(test: &str, files: &[(&str, &str)]) -> (Host, PathBuf) {
    let outer = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(test);
    let _ = fs::remove_dir_all(&outer);
    let site = outer.join("site");
    fs::create_dir_all(&site).unwrap();
    fs::write(outer.join("secret.txt"), "secret").unwrap();
    files.iter().for_each(|(name, text)| fs::write(site.join(name), text).unwrap());
    (Host::bind(ANY_PORT, Some(site.clone())).unwrap(), site)
}

#[test]
fn files_come_whole_with_their_media_types() {
    let large = "0123456789".repeat(30_000);
    let files = [("index.html", "page"), ("a.wasm", &large), ("My Skin.PNG", "skin")];
    let (host, _) = host("media", &files);
    for (path, media, body) in [
        ("/?name=x", "text/html; charset=utf-8", "page"),
        ("/a.wasm", "application/wasm", &large),
        ("/my%20skin.png", "image/png", "skin"),
    ] {
        let answer = request(&host, path, "");
        assert_eq!((answer.status, &*answer.headers["content-type"]), (200, media));
        assert!(answer.body == body, "{path}");
    }
}

/// Writes `text` as the `.gz` and `.br` siblings of a file, dated this many seconds after 1970.
fn pack(file: &Path, text: &str, seconds: u64) {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    let mut brotli = brotli::CompressorWriter::new(Vec::new(), 4096, 1, 20);
    gzip.write_all(text.as_bytes()).and(brotli.write_all(text.as_bytes())).unwrap();
    for (extension, bytes) in [("gz", gzip.finish().unwrap()), ("br", brotli.into_inner())] {
        write_dated(&file.with_added_extension(extension), &bytes, seconds);
    }
}

/// Puts a new file in the place of any old one, as a deployment does.
fn write_dated(path: &Path, bytes: &[u8], seconds: u64) {
    let draft = path.with_added_extension("new");
    let mut file = File::create(&draft).unwrap();
    file.write_all(bytes).unwrap();
    file.set_modified(UNIX_EPOCH + Duration::from_secs(seconds)).unwrap();
    fs::rename(draft, path).unwrap();
}

fn encoding_sent(host: &Host, path: &str, accepted: &str) -> String {
    let answer = request(host, path, &format!("Accept-Encoding: {accepted}\r\n"));
    answer.headers.get("content-encoding").map_or(answer.body, Clone::clone)
}

#[test]
fn a_packed_sibling_is_sent_if_it_is_accepted_and_holds_the_same_whatever_its_date() {
    let (host, site) = host("packed", &[("a.js", "plain")]);
    let (file, sent) = (site.join("a.js"), |accepted| encoding_sent(&host, "/a.js", accepted));
    pack(&file, "plain", 0);
    let accepted = ["gzip, br", "br;q=0, gzip;q=0.5", "gzip;q=0", "zstd"];
    assert_eq!(accepted.map(sent), ["br", "gzip", "plain", "plain"]);

    pack(&file, "stale", 4_000_000_000);
    assert_eq!(sent("gzip, br"), "plain");
    pack(&file, "plain", 1);
    let whole = fs::read(site.join("a.js.br")).unwrap();
    fs::write(site.join("a.js.br"), &whole[..whole.len() - 2]).unwrap();
    assert_eq!(sent("gzip, br"), "gzip");
}

#[test]
fn a_file_named_for_its_contents_is_kept_for_good() {
    let (host, _) = host("hashed", &[("a.0123456789abcdef.js", "plain")]);
    let answer = request(&host, "/a.0123456789abcdef.js", "");
    assert!(answer.headers["cache-control"].contains("immutable"));
}

#[test]
fn a_cached_copy_is_judged_by_contents_on_a_server_that_starts_from_another_copy_of_the_site() {
    let deploy = |name, page: &str, seconds| {
        let (host, site) = host(name, &[]);
        write_dated(&site.join("index.html"), page.as_bytes(), seconds);
        host
    };
    let tag = &request(&deploy("first", "one", 0), "/", "").headers["etag"];
    let again = |host| request(&host, "/", &format!("If-None-Match: {tag}\r\n")).status;
    assert_eq!([deploy("same", "one", 99), deploy("next", "two", 0)].map(again), [304, 200]);
}

#[test]
fn a_cached_copy_holds_until_the_file_changes() {
    let (host, site) = host("cached", &[("a.js", "one")]);
    let first = request(&host, "/a.js", "");
    assert_eq!(first.headers["cache-control"], "no-cache");
    let again = format!("If-None-Match: {}\r\n", first.headers["etag"]);
    assert_eq!(request(&host, "/a.js", &again).status, 304);
    fs::write(site.join("a.js"), "three").unwrap();
    assert_eq!(request(&host, "/a.js", &again).body, "three");
}

#[test]
fn nothing_outside_the_folder_or_hidden_in_it_can_be_read() {
    let (host, site) = host("outside", &[(".env", "secret")]);
    let secret = site.with_file_name("secret.txt");
    #[cfg(unix)]
    std::os::unix::fs::symlink(&secret, site.join("link.txt")).unwrap();
    let absolute = format!("/{}", secret.display().to_string().replace(' ', "%20"));
    let escapes = ["/../secret.txt", "/%2e%2e%2fsecret.txt", "/..%5csecret.txt", &absolute];
    for path in escapes.into_iter().chain(["/link.txt", "/.env", "/%00", "/%ff", "/%"]) {
        assert_eq!(request(&host, path, "").status, 404, "{path}");
    }
    assert!(matches!(Host::bind(ANY_PORT, Some(site.join("absent"))), Err(Error::Site { .. })));
}

#[test]
fn a_host_without_a_site_says_how_to_build_one() {
    let host = Host::bind(ANY_PORT, None).unwrap();
    assert!(request(&host, "/", "").body.contains("tickwind build"));
}
