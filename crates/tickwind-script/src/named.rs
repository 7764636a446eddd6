//! The engine's enums that have no encoding of their own, as strings for a script.

use tickwind::prelude::*;
use tickwind::view::{Binding, Button};
use tickwind_ecs::wire::{DecodeError, Layout, Member, Schema, Sink, Source};

pub(crate) trait Listed: Copy + PartialEq + Send + Sync + 'static {
    const NAME: &'static str;

    fn all() -> impl Iterator<Item = Self>;

    fn label(self) -> String;
}

#[derive(Clone, Copy)]
pub(crate) struct Named<T>(pub T);

impl<T: Listed> Data for Named<T> {
    fn blank() -> Self {
        Self(T::all().next().expect("no list is empty"))
    }

    fn write(&self, out: &mut impl Sink) {
        out.choice(T::all().position(|it| it == self.0).unwrap_or(0), T::all().count());
    }

    fn read(input: &mut impl Source) -> Result<Self, DecodeError> {
        let index = input.choice(T::all().count())?;
        Ok(T::all().nth(index).map_or_else(Self::blank, Self))
    }

    fn schema() -> Schema {
        Self::layout().schema()
    }

    fn layout() -> Layout {
        let variants = T::all().map(|it| Member::new(&it.label(), &[], <()>::layout()));
        Layout::choice(variants.collect()).declared(T::NAME, &[])
    }
}

macro_rules! listed {
    ($($kind:ident: $($variant:ident)*;)*) => {$(
        impl Listed for $kind {
            const NAME: &'static str = stringify!($kind);

            fn all() -> impl Iterator<Item = Self> {
                [$(Self::$variant),*].into_iter()
            }

            fn label(self) -> String {
                format!("{self:?}")
            }
        }
    )*};
}

listed! {
    Align: Start Center End;
    Anchor: TopLeft Top TopRight Left Center Right BottomLeft Bottom BottomRight;
    Audience: Interested Everyone Owner Predictors PredictingOwner;
    Finish: Plain Glossy Metal Tiles Crate Ball Glow;
    PadButton: South East West North LeftBumper RightBumper LeftTrigger RightTrigger Select Start LeftThumb
        RightThumb Up Down Left Right;
    PadStick: Left Right;
    Phase: Early Update BeforeCharacters BeforeBodies AfterBodies Late;
    Scoring: Highest Lowest Total;
}

impl Listed for Button {
    const NAME: &'static str = "Button";

    fn all() -> impl Iterator<Item = Self> {
        Self::all()
    }

    fn label(self) -> String {
        self.to_string()
    }
}

impl Listed for Binding {
    const NAME: &'static str = "Binding";

    fn all() -> impl Iterator<Item = Self> {
        let others =
            [Self::WASD, Self::ARROWS, Self::DPAD, PadStick::Left.into(), PadStick::Right.into()];
        others.into_iter().chain(Button::all().map(Self::Button))
    }

    fn label(self) -> String {
        match self {
            Self::WASD => "WASD".into(),
            Self::ARROWS => "Arrows".into(),
            Self::DPAD => "PadCross".into(),
            _ => self.to_string(),
        }
    }
}
