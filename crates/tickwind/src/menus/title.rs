//! A title screen: a name, a room, and playing with others or alone.

use crate::prelude::*;
use tickwind_net::check_room_name;

/// In logical pixels.
const WIDTH: f32 = 400.0;
const TITLE_SIZE: f32 = 36.0;
/// The most that a server keeps of each.
const NAME_CHARS: usize = 24;
const ROOM_CHARS: usize = 32;
/// The preference that holds the address which a window last joined.
const SERVER: &str = "server";

#[derive(Clone)]
struct Form {
    room: String,
    server: String,
}

impl Game {
    /// Starts the game at a screen on which the player chooses a name, and a room or solo play.
    /// A window that knows no server also asks for its address.
    pub fn title_screen(self, title: &str) -> Self {
        let title = title.to_owned();
        self.on_title(move |frame| show(frame, &title))
    }
}

fn show(frame: &mut Frame, title: &str) {
    frame.view.camera = Camera::looking_at(DVec3::ZERO, dvec3(0.0, 0.6, -1.0));
    let mut form = frame.state::<Option<Form>>().take().unwrap_or_else(|| Form {
        room: frame.destination().room.clone().unwrap_or_default(),
        server: frame.preference(SERVER).unwrap_or_default(),
    });
    let theme = frame.theme();
    let panel =
        frame.ui().panel(Anchor::Center).width(WIDTH).padding(2.0 * theme.gap, 2.0 * theme.gap);
    panel.heading(title).text_size(TITLE_SIZE).color(theme.accent).align(Align::Center);

    let mut name = frame.name().to_owned();
    let mut fields = vec![panel.text_field("Name", &mut name).max_chars(NAME_CHARS).hint("Guest")];
    if fields[0].changed() {
        frame.set_name(&name);
    }
    let mut online =
        Destination::online().code(frame.destination().code.as_deref().unwrap_or_default());
    if !frame.has_server() {
        fields.push(panel.text_field("Server", &mut form.server).hint("https://..."));
        online = online.server(&form.server);
        // A pasted invitation holds a code.
        online.code = form.server.split_once("code=").map(|(_, code)| code.into());
    }
    // Lobbies have their own ways to a room.
    if !frame.has_lobbies() {
        fields.push(panel.text_field("Room", &mut form.room).max_chars(ROOM_CHARS).hint("Any"));
    }
    online = online.room(&form.room);
    let is_bad_room = online.room.as_deref().is_some_and(|room| check_room_name(room).is_err());
    if is_bad_room {
        panel
            .text("A room's name has only the letters A to Z, digits, - and _.")
            .color(theme.accent);
    }

    let can_play = !is_bad_room && (frame.has_server() || online.server.is_some());
    let buttons = panel.row();
    let play = buttons.button("Play").primary().grow().disabled(!can_play);
    if play.pressed() || (can_play && fields.iter().any(Widget::submitted)) {
        online.server.iter().for_each(|server| {
            frame.set_preference(SERVER, server.split("?code=").next().unwrap_or(server))
        });
        frame.join(online);
    }
    if frame.has_solo() && buttons.button("Play solo").grow().pressed() {
        frame.join(Destination::solo());
    }
    *frame.state() = Some(form);
}
