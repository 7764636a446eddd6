//! The rules of leases, in memory and in SQLite. `tests/e2e/store.test.mjs` tries PostgreSQL.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use tickwind_store::*;
use tickwind_wire::Bytes;

/// Its time, and whether it says that it has failed to write what it has in fact written.
#[derive(Clone, Default)]
struct Bench(Arc<Mutex<(Duration, bool, Kept)>>);

type Kept = Option<Vec<u8>>;

impl Shelf for Bench {
    fn now(&self) -> Result<Duration> {
        Ok(self.0.lock().unwrap().0)
    }

    fn load(&mut self) -> Result<Option<Vec<u8>>> {
        Ok(self.0.lock().unwrap().2.clone())
    }

    fn save(&mut self, bytes: &dyn Fn() -> Vec<u8>) -> Result {
        let (_, loses_answer, kept) = &mut *self.0.lock().unwrap();
        *kept = Some(bytes());
        if std::mem::take(loses_answer) {
            Err(Error::Unavailable("cut off".into()))
        } else {
            Ok(())
        }
    }
}

impl Bench {
    fn with_store() -> (Self, Store) {
        let bench = Self::default();
        (bench.clone(), Store::inline(Memory::new(bench), Settings::default(), 1))
    }

    fn wait(&self, seconds: f32) {
        self.0.lock().unwrap().0 += Duration::from_secs_f32(seconds);
    }
}

struct Room(Store, i64, u64);

impl Room {
    fn new(store: &Store) -> Self {
        Self(store.clone(), store.fresh_number(), 0)
    }

    fn send(&mut self, exchange: Exchange) -> Pending {
        self.2 += 1;
        let exchange =
            Exchange { lease: self.1, sequence: self.2, may_begin: self.2 == 1, ..exchange };
        let pending = self.0.send(self.1, true, move || Ok(exchange));
        self.0.flush(Duration::from_secs(60)).unwrap();
        pending
    }

    fn take(&mut self, id: &str) -> Taken {
        let pending =
            self.send(Exchange { takes: vec![Kind::Profile.key(id)], ..Exchange::default() });
        pending.reply().unwrap().as_ref().unwrap().taken[0].clone()
    }

    /// Whom it is asked to let go, or `None` if it has lost its lease.
    fn write(&mut self, profiles: &[(&str, &str)], releases: bool) -> Option<Vec<String>> {
        let write = |&(id, data): &(&str, &str)| Write {
            key: Kind::Profile.key(id),
            data: Some(bytes(data)),
            releases,
        };
        let pending = self
            .send(Exchange { writes: profiles.iter().map(write).collect(), ..Exchange::default() });
        Some(pending.reply().unwrap().as_ref().ok()?.wanted.iter().map(|it| it.0.clone()).collect())
    }
}

fn bytes(text: &str) -> Bytes {
    text.as_bytes().into()
}

fn held(text: &str) -> Taken {
    Taken::Held(bytes(text))
}

fn file(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("leases").join(name);
    _ = std::fs::remove_dir_all(&folder);
    folder.join("game.sqlite")
}

fn sqlite(path: &Path, game: &str, seed: u64) -> Store {
    Store::at(&Location::Sqlite(path.into()), game, Settings::default(), seed).unwrap()
}

#[test]
fn one_room_at_a_time_holds_a_profile_and_the_next_gets_its_last_write() {
    for store in [Bench::with_store().1, sqlite(&file("turns"), "game", 1)] {
        let [mut first, mut second] = [(); 2].map(|()| Room::new(&store));
        assert_eq!(first.take("Ann'; --"), held(""));
        assert!(matches!(second.take("Ann'; --"), Taken::Busy { server: Some(_) }));
        assert_eq!(first.write(&[("Ann'; --", "one")], false).unwrap(), ["Ann'; --"]);
        first.write(&[("Ann'; --", "two")], true).unwrap();
        assert_eq!(second.take("Ann'; --"), held("two"));
    }
}

#[test]
fn a_room_that_has_lost_one_player_writes_no_half_of_a_trade() {
    let (bench, store) = Bench::with_store();
    let [mut frozen, mut other] = [(); 2].map(|()| Room::new(&store));
    ["Ann", "Bo"].iter().for_each(|id| _ = frozen.take(id));
    frozen.write(&[("Ann", "gem"), ("Bo", "nothing")], false).unwrap();
    bench.wait(11.0);
    assert_eq!(other.take("Ann"), Taken::Busy { server: None });
    bench.wait(1.1);
    assert_eq!(other.take("Ann"), held("gem"));
    assert_eq!(frozen.write(&[("Bo", "gem")], false), None);
    assert_eq!(other.take("Bo"), held("nothing"));
}

#[test]
fn a_lease_that_ran_out_in_an_outage_is_renewed_within_its_grace() {
    let (bench, store) = Bench::with_store();
    let [mut room, mut other] = [(); 2].map(|()| Room::new(&store));
    room.take("Ann");
    other.take("Ann");
    bench.wait(3600.0);
    other.take("Ann");
    bench.wait(0.5);
    assert!(room.write(&[("Ann", "an hour's play")], true).is_some());
    assert_eq!(other.take("Ann"), held("an hour's play"));
}

#[test]
fn an_exchange_whose_answer_is_lost_takes_effect_once_and_is_answered_as_it_was() {
    let (bench, store) = Bench::with_store();
    let mut room = Room::new(&store);
    let count: Errand = Arc::new(|it| {
        it.submit_score("wins", ("Ann", "Ann"), Scoring::Total, 1)?;
        Ok(Some(bytes(&it.leaders("wins", 1)?[0].points.to_string())))
    });
    for (expected, is_last) in [("1", false), ("2", true)] {
        bench.0.lock().unwrap().1 = true;
        let pending =
            room.send(Exchange { errands: vec![count.clone()], is_last, ..Exchange::default() });
        assert_eq!(pending.reply().unwrap().as_ref().unwrap().answers, [Ok(Some(bytes(expected)))]);
    }
}

#[test]
fn a_database_that_has_gone_back_in_time_takes_no_more_from_a_running_room() {
    let (bench, store) = Bench::with_store();
    let mut room = Room::new(&store);
    room.take("Ann");
    let backup = bench.0.lock().unwrap().2.clone();
    room.write(&[("Ann", "sold")], false).unwrap();
    bench.0.lock().unwrap().2 = backup;
    assert_eq!(room.write(&[], false), None);
}

#[test]
fn leases_in_a_file_are_dead_once_no_program_has_it_open_and_not_before() {
    let path = file("alone");
    let first = sqlite(&path, "game", 1000);
    let mut room = Room::new(&first);
    room.take("Ann");
    room.write(&[("Ann", "gem")], false);
    let copy = file("alone-copy");
    std::fs::create_dir_all(copy.parent().unwrap()).unwrap();
    Location::Sqlite(path.clone()).back_up(&copy).unwrap();
    assert!(matches!(Room::new(&sqlite(&path, "game", 2000)).take("Ann"), Taken::Busy { .. }));
    assert_eq!(Room::new(&sqlite(&copy, "game", 3000)).take("Ann"), held("gem"));
}

#[test]
fn both_rank_alike_and_erase_all_of_one_player_but_a_ban() {
    for store in [Bench::with_store().1, sqlite(&file("ranks"), "game", 1)] {
        let results = [("a", 5), ("b", i64::MIN), ("c", 5), ("d", 9), ("a", 7)];
        store
            .run(|it| {
                results.iter().try_for_each(|&(id, points)| {
                    it.submit_score("laps", (id, id), Scoring::Lowest, points)
                })
            })
            .unwrap();
        let places = |store: &Store| {
            store
                .run(|it| it.leaders("laps", 3))
                .unwrap()
                .into_iter()
                .map(|it| (it.place, it.account))
                .collect::<Vec<_>>()
        };
        assert_eq!(places(&store), [(1, "b".into()), (2, "a".into()), (2, "c".into())]);
        assert_eq!(store.run(|it| it.rank_of("laps", "d")).unwrap().unwrap().place, 4);

        let mut room = Room::new(&store);
        room.take("b");
        store.run(|it| it.ban("b", "too quick", None)).unwrap();
        assert!(!store.run(|it| it.erase_player("b", Duration::ZERO)).unwrap());
        room.write(&[("b", "gem")], true);
        assert!(store.run(|it| it.erase_player("b", Duration::ZERO)).unwrap());
        let ban = Some(Ban { reason: "too quick".into(), until: None });
        assert_eq!(
            store.run(|it| it.player_data("b")).unwrap(),
            PlayerData { ban, ..PlayerData::default() }
        );
        assert_eq!(places(&store)[0], (1, "a".into()));
    }
}

#[test]
fn a_file_of_another_game_a_later_schema_or_another_kind_is_refused_and_left_alone() {
    let (path, refusal) =
        (file("strange"), |store: Store| store.run(|_| Ok(())).unwrap_err().to_string());
    sqlite(&path, "chess", 1).run(|_| Ok(())).unwrap();
    assert!(refusal(sqlite(&path, "go", 1)).contains("of the game \"chess\""));
    rusqlite::Connection::open(&path)
        .unwrap()
        .execute("INSERT INTO tickwind_schema VALUES (99)", [])
        .unwrap();
    assert!(refusal(sqlite(&path, "chess", 1)).contains("version 99"));
    let notes = path.with_file_name("notes.txt");
    std::fs::write(&notes, "my notes\n".repeat(99)).unwrap();
    assert!(refusal(sqlite(&notes, "chess", 1)).contains("not a database"));
    assert_eq!(std::fs::read_to_string(notes).unwrap(), "my notes\n".repeat(99));
}
