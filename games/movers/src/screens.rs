//! The widgets: the clock and the tally at work, and the receipt and the shop between jobs.

use crate::job::{Brief, Job, Receipt};
use crate::shop::{Buy, Purse, Upgrades, WARES};
use crate::{cargo, van};
use tickwind::prelude::*;

const WARNING: Color = Color::hex(0xff8a7a);

#[derive(Default)]
struct IsShopping(bool);

pub(crate) fn plugin(game: Game) -> Game {
    game.theme(|theme| {
        (theme.accent, theme.on_accent, theme.radius) =
            (Color::hex(0xffc53d), Color::hex(0x2b2a3d), 10.0);
        (theme.panel, theme.dialog) = (Color::hex(0x2b2a3d).with_alpha(0.88), Color::hex(0x2b2a3d));
    })
    .on_frame(|frame| _ = show_work(frame))
    .on_frame(|frame| _ = show_shop(frame))
}

fn show_work(frame: &mut Frame) -> Option<()> {
    let job = Job::of(frame).filter(|_| frame.is_in_round())?;
    let (seconds, whole) = (job.seconds_left(frame).ceil() as u32, cargo::whole(frame));
    let loaded = whole.iter().filter(|&&thing| van::holds(frame, thing)).count();
    let row = frame.ui().panel(Anchor::TopLeft).row();
    let ink = if seconds <= 45 { WARNING } else { frame.theme().accent };
    row.text(format!("{}:{:02}", seconds / 60, seconds % 60))
        .text_size(24.0)
        .bold()
        .color(ink)
        .one_line();
    row.text(format!("{loaded} of {} loaded", whole.len())).one_line();
    Some(())
}

pub(crate) fn add_to_lobby(frame: &mut Frame, panel: &Widget) {
    let Some(purse) = frame.me().and_then(|me| Some(*frame.get::<Purse>(me)?)) else { return };
    let row = panel.row();
    let words = row.column().grow().gap(0.0);
    match (Job::of(frame).and_then(|job| job.receipt), Brief::of(frame)) {
        (Some(receipt), _) => add_receipt(&words, &receipt),
        (None, Some(brief)) if frame.round().is_some() => {
            _ = words.text(format!("Next job: {}", brief.title))
        }
        _ => {}
    }
    words.text(format!("You have ${}", purse.dollars)).bold().one_line();
    frame.state::<IsShopping>().0 |= row.button("Shop").rigid().pressed();
}

fn add_receipt(
    panel: &Widget,
    Receipt { has_arrived, delivered, pay, bonus, broken, left_behind }: &Receipt,
) {
    match has_arrived {
        true => panel.text(format!("{delivered} delivered for ${pay}, and ${bonus} for speed.")),
        false => {
            panel.text("The van did not get there in time, so there is no pay.").color(WARNING)
        }
    };
    for (caption, names) in [("Broken", broken), ("Left behind", left_behind)] {
        if !names.is_empty() {
            panel.text(format!("{caption}: {}", names.join(", "))).faint();
        }
    }
}

fn show_shop(frame: &mut Frame) -> Option<()> {
    let (me, is_at_work) = (frame.me()?, frame.is_in_round());
    frame.state::<IsShopping>().0 &= !is_at_work;
    frame.state::<IsShopping>().0.then_some(())?;
    let (purse, owned) = (*frame.get::<Purse>(me)?, frame.get::<Upgrades>(me)?.clone());
    let dialog = frame.ui().dialog("Shop");
    let list = dialog.list("Wares", 260.0);
    for (upgrade, name, purpose, price) in WARES {
        let row = list.item(name);
        let words = row.column().grow().gap(0.0);
        words.text(name).bold().one_line();
        words.text(purpose).faint();
        if owned.has(upgrade) {
            row.text("Yours").color(frame.theme().accent).rigid();
        } else if row.button(format!("${price}")).rigid().disabled(price > purse.dollars).pressed()
        {
            frame.send(Buy(upgrade));
        }
    }
    let row = dialog.row();
    row.text(format!("You have ${}", purse.dollars)).bold().grow().one_line();
    frame.state::<IsShopping>().0 = !row.button("Done").primary().pressed() && !dialog.dismissed();
    Some(())
}
