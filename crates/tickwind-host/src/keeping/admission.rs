//! Letting each player in once the room holds their profile.

use super::profiles::Held;
use super::stored::{self, Components};
use super::{InFlight, Keeper, Purpose, Stay};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;
use tickwind_ecs::Component;
use tickwind_ecs::wire::{Bytes, decode};
use tickwind_net::{Applicant, Server, ServerEvent, reason};
use tickwind_sim::Account;
use tickwind_store::{Ban, Exchange, Kind, Reader, Reply, Taken};

/// How often a profile that another room holds is asked for again.
const ASK_EVERY: Duration = Duration::from_millis(50);
/// How long a player waits, beyond the time in which a dead room's lease runs out.
const PATIENCE: Duration = Duration::from_secs(5);
/// The log has the cause, which may name what players should not know of.
const UNREADABLE: &str =
    "your progress cannot be read by this version of the game; it has not been changed";

pub(super) struct Waiting {
    applicant: Applicant,
    since: Duration,
    is_new: bool,
}

/// The applicants of one exchange, in the order of its takes, and where the store's thread puts each profile
/// as this build has it.
pub(super) struct Asked(Vec<Applicant>, Receiver<Result<Components, String>>);

impl Keeper {
    pub(crate) fn ask_for_applicants(&mut self, server: &mut Server, now: Duration) {
        if self.end.is_some() {
            return;
        }
        let needs_store = self.store.is_in_use() || !self.rules.profile_parts().is_empty();
        for applicant in server.take_applicants() {
            if needs_store {
                self.hand_on(&applicant.account);
                self.waiting.push(Waiting { applicant, since: now, is_new: true });
            } else {
                server.admit(&applicant, Vec::new());
                self.unleased.retain(|account| *account != applicant.account);
                self.unleased.push(applicant.account);
            }
        }
        let limit = self.store.settings().lease + self.store.settings().grace + PATIENCE;
        self.waiting.retain(|it| {
            if now > it.since + limit {
                server.refuse(&it.applicant, now, reason::PROFILE_UNAVAILABLE);
            }
            server.is_applying(&it.applicant)
        });
        let is_time = now >= self.asked_at + ASK_EVERY || self.waiting.iter().any(|it| it.is_new);
        if is_time && !self.in_flight.iter().any(|it| matches!(it.purpose, Purpose::Admit(_))) {
            self.ask(now);
        }
    }

    /// One whose last stay here has yet to be written waits for that.
    fn ask(&mut self, now: Duration) {
        let free =
            self.waiting.iter_mut().filter(|it| !self.held.contains_key(&it.applicant.account));
        let asked = free.map(|it| {
            it.is_new = false;
            it.applicant.clone()
        });
        let asked: Vec<Applicant> = asked.collect();
        if asked.is_empty() {
            return;
        }
        let takes = asked.iter().map(|it| Kind::Profile.key(&it.account)).collect();
        let reads = asked.iter().filter_map(|it| Some(Kind::Luggage.key(it.luggage?))).collect();
        let (rules, (read, profiles)) = (self.rules.clone(), mpsc::channel());
        let reader: Reader = Box::new(move |reply| {
            for taken in &reply.taken {
                if let Taken::Held(profile) = taken {
                    _ = read.send(stored::read_profile(profile, &rules));
                }
            }
        });
        let exchange = Exchange { takes, reads, reader: Some(reader), ..self.next_exchange() };
        let pending = self.store.send(self.lease, true, move || Ok(exchange));
        self.in_flight.push_back(InFlight {
            pending,
            sent_at: now,
            purpose: Purpose::Admit(Asked(asked, profiles)),
        });
        self.asked_at = now;
    }

    pub(super) fn admit(
        &mut self,
        Asked(asked, profiles): Asked,
        reply: &Reply,
        server: &mut Server,
        now: Duration,
        events: &mut Vec<ServerEvent>,
    ) {
        let mut luggage = reply.read.iter();
        for (applicant, taken) in asked.into_iter().zip(&reply.taken) {
            let luggage = applicant.luggage.and_then(|_| luggage.next()?.as_ref());
            let profile = match taken {
                Taken::Held(_) => profiles.try_recv().unwrap_or(Err("decoding it panicked".into())),
                Taken::Busy { server: holder } => {
                    // The write that lets it go may be waiting for company.
                    if *holder == Some(self.store.settings().server()) {
                        self.store.hurry_all();
                    }
                    continue;
                }
                Taken::Banned(ban) => {
                    server.refuse(&applicant, now, &ban.reason);
                    continue;
                }
            };
            let stay = Stay(self.store.fresh_number());
            match profile {
                Ok(profile) => {
                    let stay = (Stay::ID.into(), Bytes::encoded(&stay));
                    let components = self.unpack(luggage).into_iter().chain(profile).chain([stay]);
                    server.admit(&applicant, components.collect());
                }
                Err(cause) => {
                    let account = &applicant.account.0;
                    events.push(ServerEvent::Error(format!(
                        "cannot read the profile of {account:?}: {cause}"
                    )));
                    server.refuse(&applicant, now, UNREADABLE);
                }
            }
            let waited = self.waiting.extract_if(.., |it| it.applicant.number == applicant.number);
            self.waits.extend(waited.map(|it| now.saturating_sub(it.since)));
            self.held.insert(applicant.account.clone(), Held::new(stay, applicant));
        }
    }

    /// A carried copy of a part of the profile would be a second one.
    fn unpack(&self, luggage: Option<&Bytes>) -> Components {
        let mut carried: Components = luggage.and_then(|it| decode(it).ok()).unwrap_or_default();
        carried
            .retain(|(id, _)| self.rules.profile_parts().iter().all(|it| it.component.id() != id));
        carried
    }

    /// Deletes what a traveller has brought, so that the same ticket cannot bring it twice.
    pub(super) fn discard_luggage(&mut self, number: u64) {
        self.add_errand(Arc::new(move |it| it.delete(Kind::Luggage.key(number)).map(|()| None)));
    }
}

/// `reply` has read the bans of `accounts`.
pub(super) fn evict_the_banned(
    accounts: &[Account],
    reply: &Reply,
    server: &mut Server,
    now: Duration,
) {
    for (account, ban) in accounts.iter().zip(&reply.read) {
        if let Some(ban) = ban.as_ref().and_then(|it| decode::<Ban>(it).ok()) {
            server.evict(account, now, &ban.reason);
        }
    }
}
