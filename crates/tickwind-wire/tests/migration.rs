//! Later versions of a type read earlier ones.

use tickwind_math::{Digest, Quat};
use tickwind_wire::{
    Data, DecodeError, LostFields, MigrationError, Reader, Schema, decode, digest, encode,
};

#[derive(Data, Clone)]
struct Hero {
    coins: u32,
    slots: [i8; 3],
    orders: Vec<Order>,
}

#[derive(Data, Clone)]
enum Order {
    Wait,
    Say { text: String },
    Unused(u8),
}

fn hero() -> Hero {
    let orders = vec![Order::Wait, Order::Say { text: "héllo".into() }];
    Hero { coins: 300, slots: [1, -2, 3], orders }
}

fn migrate<Old: Data, New: Data>(old: &Old, lost: LostFields) -> Result<New, MigrationError> {
    let stored: Schema = decode(&encode(&Old::schema())).unwrap();
    Reader::new(&stored, lost).decode(&encode(old))
}

fn refusal<New: Data>() -> String {
    migrate::<_, New>(&hero(), LostFields::Refuse).err().expect("it was read").to_string()
}

#[test]
fn fields_and_variants_are_matched_by_name_or_former_name() {
    #[derive(Data, Clone, Debug, PartialEq)]
    enum Task {
        #[data(was = "Say")]
        Speak {
            #[data(was = "words", was = "text")]
            line: String,
        },
        Wait,
    }
    #[derive(Data, Clone, Debug, PartialEq)]
    #[data(dropped = "slots.2")]
    struct New {
        orders: Vec<Task>,
        coins: bool,
        #[data(was = "coins")]
        gold: i64,
        slots: [i32; 2],
    }

    let orders = vec![Task::Wait, Task::Speak { line: "héllo".into() }];
    let new = New { orders, coins: false, gold: 300, slots: [1, -2] };
    assert_eq!(migrate(&hero(), LostFields::Refuse), Ok(new.clone()));
    let both_stored = New { coins: true, ..new };
    let read = migrate::<_, (New, u8)>(&(both_stored.clone(), 1i8), LostFields::Refuse);
    assert_eq!(read, Ok((both_stored, 1)));
}

#[test]
fn a_new_field_takes_its_default_wherever_it_is() {
    #[derive(Data, Clone, Debug, Default, PartialEq)]
    enum Volume {
        Whisper,
        #[default]
        Plain,
    }
    #[derive(Data, Clone, Debug, PartialEq)]
    enum Task {
        Wait,
        Say { text: String, volume: Volume, facing: Quat },
    }
    #[derive(Data, Clone, Debug, PartialEq)]
    struct New {
        coins: u32,
        slots: [i8; 4],
        orders: Vec<Task>,
        health: f32,
        #[data(default = "nobody".into())]
        friend: String,
    }
    impl Default for New {
        fn default() -> Self {
            Self { coins: 9, slots: [7; 4], orders: vec![], health: 100.0, friend: "-".into() }
        }
    }

    let say = Task::Say { text: "héllo".into(), volume: Volume::Plain, facing: Quat::IDENTITY };
    let (orders, friend) = (vec![Task::Wait, say], "nobody".into());
    let new = New { coins: 300, slots: [1, -2, 3, 7], orders, health: 100.0, friend };
    assert_eq!(migrate(&hero(), LostFields::Refuse), Ok(new));
}

#[test]
fn what_would_be_lost_is_refused_by_name() {
    #[derive(Data, Clone)]
    struct Renamed {
        gold: u32,
        slots: [i8; 3],
        orders: Vec<Order>,
    }
    assert_eq!(
        refusal::<Renamed>(),
        "`Renamed` no longer has the field \"coins\", whose stored value would be lost. If it was \
         renamed, put `#[data(was = \"coins\")]` on the new field; if it is meant to go, put \
         `#[data(dropped = \"coins\")]` on `Renamed`"
    );
    assert_eq!(migrate::<_, Renamed>(&hero(), LostFields::Skip).unwrap().slots, [1, -2, 3]);

    #[derive(Data, Clone)]
    struct With<Coins, Slots, Task> {
        coins: Coins,
        slots: Slots,
        orders: Vec<Task>,
    }
    #[derive(Data, Clone)]
    enum Mute {
        Wait,
    }
    #[derive(Data, Clone)]
    enum Terse {
        Wait,
        Say,
    }
    for (refusal, cause) in [
        (refusal::<With<u8, [i8; 3], Order>>(), "of \"coins\" in `With` does not fit"),
        (refusal::<With<f32, [i8; 3], Order>>(), "of \"coins\" in `With` does not fit"),
        (refusal::<With<u32, [u8; 3], Order>>(), "of \"slots.1\" in `With` does not fit"),
        (refusal::<With<u32, [i8; 1], Order>>(), "the field \"slots.1\" or \"slots.2\""),
        (refusal::<With<u32, [i8; 3], Mute>>(), "`Mute` no longer has the variant \"Say\""),
        (refusal::<With<u32, [i8; 3], Terse>>(), "`Terse::Say` no longer has the field \"text\""),
    ] {
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn a_stored_nan_is_read_though_one_from_a_peer_is_not() {
    assert!(migrate::<f32, f32>(&f32::NAN, LostFields::Refuse).unwrap().is_nan());
    assert!(migrate::<f32, f64>(&f32::NAN, LostFields::Refuse).unwrap().is_nan());
    assert_eq!(decode::<f32>(&encode(&f32::NAN)), Err(DecodeError::Invalid("NaN")));
}

#[test]
fn a_value_has_the_same_digest_without_its_type() {
    let value = (hero(), Some(Quat::IDENTITY), Order::Unused(1), f64::NAN);
    let mut untyped = Digest::default();
    let schema = <(Hero, Option<Quat>, Order, f64)>::layout().schema();
    schema.rewrite(&encode(&value), &mut untyped).unwrap();
    assert_eq!(untyped.finish(), digest(&value));
}

#[test]
fn a_stored_schema_cannot_blow_a_few_bits_up() {
    let padding = Schema::Record(vec![(String::new(), Schema::Record(Vec::new())); 1000]);
    let reader = Reader::<Vec<()>>::new(&Schema::List(padding.into()), LostFields::Skip);
    let refusal = DecodeError::Invalid("far more fields than bits");
    assert_eq!(reader.decode(&[0xff; 1000]), Err(refusal.into()));
}
