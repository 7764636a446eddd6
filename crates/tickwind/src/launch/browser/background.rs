//! What a page does between and beside its frames: fetching packs, opening them and decoding pictures.

use crate::screen::looks;
use js_sys::{Promise, Uint8Array};
use std::sync::Arc;
use tickwind_net::Fetch;
use tickwind_sim::PackId;
use tickwind_transport::{page_url, url_beside};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};

#[wasm_bindgen(module = "/src/launch/browser/background.js")]
extern "C" {
    #[wasm_bindgen(js_name = fetchPack)]
    fn fetch_pack(nearest: &str, surest: &str, length: f64) -> Promise;
    fn ask(script: &str, module: JsValue, id: Uint8Array, bytes: &Uint8Array) -> Promise;
    fn serve(work: JsValue);
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(thread_local_v2, js_namespace = ["import", "meta"], js_name = url)]
    static SCRIPT: String;
    #[wasm_bindgen(js_name = String)]
    fn text_of(value: JsValue) -> String;
}

/// Opens the pack with this id. With no id it decodes a picture, and gives its pixels and then its width.
fn work(id: &[u8], bytes: &[u8]) -> Result<Vec<u8>, String> {
    match id.try_into() {
        Ok(id) => PackId(id).open(bytes).map_err(|cause| cause.to_string()),
        Err(_) => looks::decode(bytes).map(|mut image| {
            image.rgba.extend(image.width.to_le_bytes());
            image.rgba
        }),
    }
}

/// Makes this instance of the game the page's worker.
pub(super) fn become_worker() {
    let work = |id: Vec<u8>, bytes: Vec<u8>| work(&id, &bytes).map_err(JsValue::from);
    serve(Closure::<dyn Fn(_, _) -> _>::new(work).into_js_value());
}

async fn work_elsewhere(id: &[u8], bytes: Uint8Array) -> Result<Vec<u8>, String> {
    let asked = ask(&SCRIPT.with(String::clone), wasm_bindgen::module(), id.into(), &bytes);
    match JsFuture::from(asked).await.map_err(text_of)?.dyn_into::<Uint8Array>() {
        Ok(result) => Ok(result.to_vec()),
        Err(_) => work(id, &bytes.to_vec()),
    }
}

/// Asks where the page came from first, since that may be a CDN, and is the same whichever server is played on.
pub(super) fn fetcher(server: String) -> Fetch {
    Arc::new(move |pack| {
        let beside = |url: &str| url_beside(url, &format!("packs/{}", pack.id)).unwrap_or_default();
        let (nearest, surest) =
            (beside(&page_url()), beside(pack.server.as_deref().unwrap_or(&server)));
        spawn_local(async move {
            let fetched = JsFuture::from(fetch_pack(&nearest, &surest, pack.bytes as f64)).await;
            let opened =
                async { work_elsewhere(&pack.id.0, fetched.map_err(text_of)?.into()).await }.await;
            pack.deliver(opened);
        });
    })
}

#[cfg(feature = "window")]
pub(crate) const DECODER: looks::Decoder = |file, done| {
    spawn_local(async move {
        done(work_elsewhere(&[], file[..].into()).await.map(|mut rgba| {
            let width = rgba.last_chunk().map_or(1, |width| u32::from_le_bytes(*width));
            rgba.truncate(rgba.len().saturating_sub(4));
            let height = rgba.len() as u32 / 4 / width;
            tickwind_assets::Image { name: String::new(), width, height, rgba }
        }));
    });
};
