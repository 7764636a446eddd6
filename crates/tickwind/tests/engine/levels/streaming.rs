use super::files::*;
use crate::yard::{link, position, yard};
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use tickwind::net::Download;
use tickwind::prelude::*;

/// A game whose client fetches its packs from a queue.
struct Site {
    lab: Lab,
    asked: Arc<Mutex<Vec<Download>>>,
    sent: BTreeMap<String, u64>,
}

impl Site {
    fn new(files: &Files) -> Self {
        let asked = Arc::<Mutex<Vec<Download>>>::default();
        let queue = asked.clone();
        let game = Game::new("site")
            .starts_in("level.gltf")
            .orbit_camera(5.0)
            .on_join(|game, player| game.insert(player, Character::default()))
            .client(|client| {
                client.fetch = Some(Arc::new(move |pack| queue.lock().unwrap().push(pack)))
            });
        let mut lab = lab(game, files);
        lab.server().simulation().observer().assets().packs();
        lab.join(link(50, 0.0));
        Self { lab, asked, sent: BTreeMap::new() }
    }

    fn serve(&mut self, seconds: f64, mut spoil: impl FnMut(&mut Vec<u8>)) {
        let assets = self.lab.server().simulation().observer().assets().clone();
        self.lab.run_watching(seconds, |_, _| {
            for pack in self.asked.lock().unwrap().drain(..) {
                let mut bytes = assets.packs().get(pack.id).unwrap().to_vec();
                spoil(&mut bytes);
                *self.sent.entry(pack.id.to_string()).or_default() += pack.bytes;
                let contents = pack.id.open(&bytes).map_err(|cause| cause.to_string());
                pack.deliver(contents);
            }
        });
    }

    fn total(&mut self) -> u64 {
        self.lab.server().simulation().observer().assets().packs().bundle().len() as u64
    }
}

#[test]
fn a_client_fetches_what_is_near_and_the_rest_as_it_comes_to_it() {
    let mut site = Site::new(&rubble(10, 3000));
    site.serve(3.0, |_| {});
    assert_eq!(site.lab.seat(0).connection(), ConnectionState::Playing);
    let first: u64 = site.sent.values().sum();
    assert!(first < site.total() / 4, "{first} of {}", site.total());

    let me = site.lab.seat(0).me();
    site.lab.world().insert(me, Pose::at(16_000.0, 0.02, 0.0));
    site.serve(3.0, |_| {});
    assert!(site.sent.values().sum::<u64>() > first + site.total() / 20);
    let shown = site.lab.seat(0).frame(|frame| frame.pose(me).unwrap().position);
    assert!(
        shown.distance(position(site.lab.world(), me)) < 0.01 && shown.y.abs() < 0.05,
        "{shown}"
    );
}

#[test]
fn a_pack_that_is_not_what_its_hash_says_is_fetched_again() {
    let (mut site, mut count) = (Site::new(&rubble(1, 100)), 0);
    site.serve(8.0, |bytes| {
        count += 1;
        bytes[1] ^= u8::from(count == 2);
    });
    assert_eq!(site.lab.seat(0).connection(), ConnectionState::Playing);
    assert_eq!(site.lab.seat(0).picture().count(), 2);
}

#[test]
fn a_change_to_one_place_leaves_the_other_packs_as_they_were() {
    let before = rubble(3, 3000);
    let mut after = before.clone();
    let bytes = after.get_mut("level.bin").unwrap();
    let last = bytes.len() - 4;
    bytes[last] ^= 1;
    let [before, after] = [before, after].map(|files| {
        let mut site = Site::new(&files);
        site.serve(2.0, |_| {});
        site.sent
    });
    assert_eq!(
        after.keys().filter(|id| !before.contains_key(*id)).count(),
        1,
        "only the catalog is new"
    );
}

#[test]
fn a_client_with_no_way_to_fetch_gets_it_all_through_its_connection() {
    let mut lab = lab(yard().starts_in("level.gltf"), &rubble(2, 100));
    let seat = lab.join(link(50, 0.02));
    lab.run_until_playing();
    lab.run(0.5);
    assert!(lab.seat(seat).picture().count() >= 3);
}
