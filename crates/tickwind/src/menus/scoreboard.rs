//! Who is ahead, among any number of players.

use crate::prelude::*;

/// How many leaders the corner shows, on a phone and on anything else.
const LEADERS: [usize; 2] = [3, 6];
/// The rows on one page of the whole board, which bounds what a frame lays out.
const PAGE: usize = 50;
/// In logical pixels.
const WIDTHS: [f32; 2] = [150.0, 190.0];
const TEXT_SIZE: f32 = 14.0;
const SWATCH: f32 = 10.0;

/// The page of the whole board that is open.
#[derive(Default)]
struct OpenPage(Option<usize>);

struct Standing {
    rank: usize,
    player: Entity,
    points: i64,
}

impl Game {
    /// Shows the leaders and the player at the top right, and everyone in a dialog. `points` reads a
    /// score from the `T` of a player's entity. That and each [`Player`] are replicated to everyone.
    pub fn scoreboard<T: Component>(
        self,
        points: impl Fn(&T) -> i64 + Send + Sync + 'static,
    ) -> Self {
        self.replicate_as::<T>(Share::to(Audience::Everyone))
            .scoreboard_by(move |frame, player| frame.get::<T>(player).map(|score| points(&score)))
    }

    /// The same, with the points that `points` gives for each player's entity. What it reads must be replicated to
    /// [everyone](Audience::Everyone). A player who has none is left out.
    pub fn scoreboard_by(
        self,
        points: impl Fn(&Observer, Entity) -> Option<i64> + Send + Sync + 'static,
    ) -> Self {
        self.replicate_as::<Player>(Share::to(Audience::Everyone))
            .on_screen(super::forget_on_joining::<OpenPage>)
            .on_frame(move |frame| {
                let (world, mut players) =
                    (frame.world(), frame.world().query::<(Entity, &Player)>());
                let rows = players
                    .iter()
                    .filter_map(|(it, player)| Some((points(world, it)?, player.id, it)));
                show(frame, &ranked(rows.collect()));
            })
    }
}

/// Equal scores share a rank.
fn ranked(mut rows: Vec<(i64, PlayerId, Entity)>) -> Vec<Standing> {
    rows.sort_by_key(|&(points, id, _)| (std::cmp::Reverse(points), id));
    let standing = |&(points, _, player): &(i64, _, _)| Standing {
        rank: rows.partition_point(|row| row.0 > points) + 1,
        player,
        points,
    };
    rows.iter().map(standing).collect()
}

fn show(frame: &mut Frame, standings: &[Standing]) {
    if standings.is_empty() {
        return;
    }
    let size = usize::from(!super::is_small(frame));
    let own = standings.iter().position(|it| Some(it.player) == frame.me());
    let (corner, others) =
        (frame.ui().column(Anchor::TopRight), standings.len().saturating_sub(LEADERS[size]));
    let panel = if others > 0 { corner.pressable("All scores") } else { corner.column() };
    let panel = panel.framed().width(WIDTHS[size]).gap(2.0).text_size(TEXT_SIZE);
    // A player who is not among the leaders takes the last row.
    let last = own.filter(|&own| own >= LEADERS[size]);
    let leaders = standings.iter().take(LEADERS[size] - usize::from(last.is_some()));
    leaders.chain(last.map(|own| &standings[own])).for_each(|it| add_row(frame, &panel, it));
    if others > 0 {
        panel.text(format!("and {others} more")).faint().align(Align::End);
    }
    if panel.pressed() {
        frame.state::<OpenPage>().0 = Some(own.unwrap_or(0) / PAGE);
    }
    if let Some(page) = frame.state::<OpenPage>().0 {
        frame.state::<OpenPage>().0 = show_page(frame, standings, page);
    }
}

/// Gives the page that is open next.
fn show_page(frame: &Frame, standings: &[Standing], page: usize) -> Option<usize> {
    let last = (standings.len() - 1) / PAGE;
    let (mut page, dialog) = (page.min(last), frame.ui().dialog("Scores"));
    let list =
        dialog.list(&format!("Page {}", page + 1), f32::INFINITY).padding(frame.theme().gap, 0.0);
    standings.iter().skip(page * PAGE).take(PAGE).for_each(|it| add_row(frame, &list, it));
    let buttons = dialog.row();
    if last > 0 {
        let back = buttons.button("Previous").grow().disabled(page == 0).pressed();
        let on = buttons.button("Next").grow().disabled(page == last).pressed();
        page = page + usize::from(on) - usize::from(back);
    }
    (!buttons.button("Close").primary().grow().pressed() && !dialog.dismissed()).then_some(page)
}

fn add_row(frame: &Frame, to: &Widget, &Standing { rank, player, points }: &Standing) {
    let row = to.item(player).gap(frame.theme().gap * 0.75);
    row.text(rank.to_string()).faint().rigid();
    frame.get::<Look>(player).inspect(|look| _ = row.swatch(look.color(), SWATCH));
    row.text(frame.get::<Player>(player).map(|it| it.name.clone()).unwrap_or_default())
        .grow()
        .one_line();
    row.text(points.to_string()).bold().rigid();
    if Some(player) == frame.me() {
        row.color(frame.theme().accent);
    }
}
