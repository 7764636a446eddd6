//! Showing the notices that a room's server sends.

use crate::Frame;
use tickwind_net::ClientEvent;
use tickwind_view::{Anchor, Color};

/// Seconds for which a notice stays on the screen: long enough to read twice.
const NOTICE_SECONDS: f32 = 8.0;

/// The last thing that the server's keeper said, and the seconds for which it is still shown.
#[derive(Default)]
struct Notice(String, f32);

pub(crate) fn show_notices(frame: &mut Frame<'_>) {
    let said = frame.events().iter().rev().find_map(|event| match event {
        ClientEvent::Notice(text) => Some(Notice(text.clone(), NOTICE_SECONDS)),
        _ => None,
    });
    let seconds = frame.seconds();
    let notice = frame.state::<Notice>();
    match said {
        Some(said) => *notice = said,
        None if notice.1 > 0.0 => notice.1 -= seconds,
        None => return,
    }
    let text = notice.0.clone();
    frame.publish("notice", &text);
    frame.ui().panel(Anchor::Left).fill(Color::hex(0x80281c).with_alpha(0.9)).text(text);
}

#[cfg(test)]
mod tests {
    use crate::lab::stage::PaperStage;
    use crate::{Screen, prelude::*};
    use std::sync::mpsc;
    use std::time::Duration;

    #[derive(Component, Clone)]
    struct Leave;

    #[test]
    fn a_player_alone_travels_and_leaves_as_on_a_server() {
        let (left, departures) = mpsc::channel();
        let look = Look::new(0).shape(Collider::Sphere(1.0));
        let game = Game::new("alone")
            .on_join(move |game, player| game.insert(player, (Pose::IDENTITY, look)))
            .on_leave(move |game, _| left.send(game.room().to_owned()).unwrap())
            .on_message(|game, player, Leave| game.insert(player, Travel::to("attic")));
        let (mut screen, mut stage) = (Screen::solo(game, 1).unwrap(), PaperStage::default());
        let mut view = tickwind_view::View::default();
        for frame in 0..120 {
            let flow = screen.frame(Duration::from_millis(frame * 16), &mut stage, &mut view);
            assert!(flow.is_continue(), "{flow:?}");
            if frame == 60 {
                screen.with_frame(&mut view, |frame| frame.send(Leave)).unwrap();
            }
        }
        let client = screen.client().unwrap();
        assert_eq!((client.room(), client.me().is_some()), (Some("attic"), true));
        assert_eq!(stage.instances.len(), 1);
        assert_eq!(departures.try_iter().collect::<Vec<_>>(), ["main"]);
        drop(screen);
        assert_eq!(departures.try_iter().collect::<Vec<_>>(), ["attic"]);
    }
}
