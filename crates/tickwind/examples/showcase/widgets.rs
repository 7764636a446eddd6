//! Every widget, in a bag that is opened from a first-person view.

use tickwind::assets::Image;
use tickwind::prelude::*;

/// What the page's scripts are told whenever the bag changes.
#[derive(Component, Clone)]
struct Contents(Vec<String>);

/// What they can send.
#[derive(Component, Clone)]
struct Gift {
    item: String,
}

struct Bag {
    is_open: bool,
    slots: [String; 8],
    icon: Picture,
    note: String,
    weight: f32,
    is_lit: bool,
    size: usize,
}

impl Default for Bag {
    fn default() -> Self {
        let slots = ["Apple", "Rope", "", "", "", "", "", ""].map(String::from);
        let (is_open, note, is_lit, size) = Default::default();
        Self { is_open, slots, icon: disc().into(), note, weight: 2.0, is_lit, size }
    }
}

pub fn game() -> Game {
    Game::new("widgets")
        .first_person_camera()
        .on_start(|game| {
            let floor = Body::fixed(Collider::Box(vec3(50.0, 0.5, 50.0)));
            game.spawn((
                floor,
                Pose::at(0.0, -0.5, 0.0),
                Look::new(0xa9b4bf).finish(Finish::Tiles),
            ));
            let chest = Body::fixed(Collider::Box(Vec3::splat(0.5)));
            game.spawn((
                chest,
                Pose::at(0.0, 0.5, -5.0),
                Look::new(0xd9a05b).finish(Finish::Crate),
            ));
        })
        .on_join(|game, player| {
            game.insert(player, (Character::default(), Pose::IDENTITY, Look::new(0xff0000)))
        })
        .on_frame(show)
}

fn show(frame: &mut Frame) {
    let (ui, gifts, yaw) = (frame.ui(), frame.page_messages::<Gift>(), frame.gaze().yaw);
    frame.view.labels.push(Label::new("宝箱 😀", dvec3(0.0, 2.6, -5.0)).size(0.5));
    let bag = frame.state::<Bag>();
    let before = bag.slots.clone();
    let free = bag.slots.iter_mut().filter(|slot| slot.is_empty());
    free.zip(gifts).for_each(|(slot, gift)| *slot = gift.item);

    let sign = ui.follow(dvec3(0.0, 1.2, -5.0));
    bag.is_open |= sign.button("Open the chest").tooltip("It is not locked").pressed();
    if bag.is_open {
        let dialog = ui.dialog("Chest");
        match dialog.tabs(&["Items", "Options", "Story"]) {
            0 => items(bag, &dialog),
            1 => options(bag, &dialog),
            _ => story(&dialog),
        }
        bag.is_open = !dialog.button("Close").primary().pressed() && !dialog.dismissed();
    }
    let (slots, facts) = (bag.slots.to_vec(), (bag.weight, bag.is_lit, bag.size, bag.note.clone()));
    frame.publish("bag", format!("{} {facts:?}", slots.join(",")));
    frame.publish("yaw", format!("{yaw:.2}"));
    if slots != before {
        frame.tell_page(&Contents(slots));
    }
}

fn items(bag: &mut Bag, to: &Widget) {
    let grid = to.grid(4);
    for (number, item) in bag.slots.iter().enumerate() {
        grid.slot(number, item, Some(&bag.icon).filter(|_| !item.is_empty()));
    }
    if let Some((from, to)) = grid.dropped() {
        bag.slots.swap(from, to);
    }
    to.progress("Full", bag.slots.iter().filter(|it| !it.is_empty()).count() as f32 / 8.0);
}

fn options(bag: &mut Bag, to: &Widget) {
    to.text_field("Note", &mut bag.note).max_chars(12);
    to.slider("Weight", &mut bag.weight, 0.0..=10.0, 0.5);
    to.toggle("Lamp", &mut bag.is_lit);
    to.choice("Size", &mut bag.size, &["Small", "Large"]);
}

fn story(to: &Widget) {
    let list = to.list("Story", 120.0);
    for line in ["山田さんの宝箱 😀", "صندوق الكنز مفتوح", "<b>Never</b> markup"]
    {
        list.text(line);
    }
    (1..=20).for_each(|day| {
        _ = list.text(format!("Day {day}: nothing but sand, and a wind from the sea."))
    });
}

fn disc() -> Image {
    let pixel = |at: u32| {
        let is_inside = vec2((at % 32) as f32, (at / 32) as f32).distance(Vec2::splat(15.5)) < 15.0;
        [0x50, 0xe0, 0x78, 255 * u8::from(is_inside)]
    };
    Image {
        name: "disc".into(),
        width: 32,
        height: 32,
        rgba: (0..32 * 32).flat_map(pixel).collect(),
    }
}
