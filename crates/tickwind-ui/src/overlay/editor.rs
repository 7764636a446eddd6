//! The caret and the selection of one line of text.

use crate::WidgetId;
use std::ops::Range;
use tickwind_view::Grapheme;
use unicode_segmentation::UnicodeSegmentation;

/// Something done to a text field.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Edit {
    /// Puts text in place of the selection. Line breaks become spaces, and what does not fit is left out.
    Insert(String),
    /// Shows an input method's unfinished text at the caret. Empty text ends that.
    Compose(String),
    /// Moves the caret.
    Move {
        /// Where to.
        to: Motion,
        /// Whether the selection's other end stays where it is.
        select: bool,
    },
    /// Removes the selection, or if there is none, all that this motion would pass.
    Delete(Motion),
    /// Selects everything.
    SelectAll,
    /// Selects the word at the caret.
    SelectWord,
}

/// Where a caret goes. Back is towards the start of the text, whichever way that reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Motion {
    Back,
    Forward,
    /// As on the screen, and so forward in text that reads from the right.
    Left,
    Right,
    WordBack,
    WordForward,
    Start,
    End,
    /// To this byte, or to the start of the grapheme that it is in.
    Byte(usize),
}

pub(super) struct Editor {
    pub field: WidgetId,
    pub text: String,
    max_chars: usize,
    /// Bytes of the text. What lies between them is selected.
    pub caret: usize,
    anchor: usize,
    pub composing: String,
    /// Whether the line was last drawn from right to left.
    pub is_rtl: bool,
    /// How far the line is drawn to the left of the field's inside, in logical pixels.
    pub shift: f32,
    /// Seconds since the last edit, by which the caret blinks.
    pub idle: f32,
}

impl Editor {
    /// With all the text selected, as after Tab in a browser.
    pub fn new(field: WidgetId, text: &str) -> Self {
        let (composing, is_rtl, shift, idle) = Default::default();
        let (text, caret) = (text.to_owned(), text.len());
        Self { field, text, max_chars: 0, caret, anchor: 0, composing, is_rtl, shift, idle }
    }

    /// Takes up text that the game has put in the field.
    pub fn follow(&mut self, text: &str, max_chars: usize) {
        self.max_chars = max_chars;
        if self.text != text {
            self.text = text.into();
            self.caret = self.destination(Motion::Byte(self.caret));
            self.anchor = self.caret;
        }
    }

    pub fn selection(&self) -> Range<usize> {
        self.caret.min(self.anchor)..self.caret.max(self.anchor)
    }

    pub fn selected(&self) -> &str {
        &self.text[self.selection()]
    }

    /// True if the text has changed.
    pub fn apply(&mut self, edit: Edit) -> bool {
        self.idle = 0.0;
        match edit {
            Edit::Insert(text) => return self.insert(&text),
            Edit::Compose(text) => {
                self.composing = text;
                return !self.composing.is_empty() && self.insert("");
            }
            Edit::Move { to, select } => {
                self.caret = match self.in_text_order(to) {
                    Motion::Back if !select && self.caret != self.anchor => self.selection().start,
                    Motion::Forward if !select && self.caret != self.anchor => self.selection().end,
                    to => self.destination(to),
                };
                self.anchor = if select { self.anchor } else { self.caret };
            }
            Edit::Delete(to) => {
                if self.caret == self.anchor {
                    self.caret = self.destination(to);
                }
                return self.insert("");
            }
            Edit::SelectAll => (self.anchor, self.caret) = (0, self.text.len()),
            Edit::SelectWord => {
                let mut words = self.text.split_word_bound_indices().rev();
                let (start, word) = words.find(|word| word.0 <= self.caret).unwrap_or_default();
                (self.anchor, self.caret) = (start, start + word.len());
            }
        }
        false
    }

    fn insert(&mut self, text: &str) -> bool {
        let line = text
            .trim_end_matches(['\r', '\n'])
            .replace("\r\n", " ")
            .replace(['\r', '\n', '\t'], " ");
        let line = line.replace(char::is_control, "");
        let mut room = (self.max_chars + self.selected().chars().count())
            .saturating_sub(self.text.chars().count());
        let fits = |grapheme: &&str| {
            room.checked_sub(grapheme.chars().count()).map(|left| room = left).is_some()
        };
        let (added, selection): (String, _) =
            (line.graphemes(true).take_while(fits).collect(), self.selection());
        self.text.replace_range(selection.clone(), &added);
        self.caret = selection.start + added.len();
        self.anchor = self.caret;
        !(selection.is_empty() && added.is_empty())
    }

    fn in_text_order(&self, motion: Motion) -> Motion {
        match (motion, self.is_rtl) {
            (Motion::Left, false) | (Motion::Right, true) => Motion::Back,
            (Motion::Right, false) | (Motion::Left, true) => Motion::Forward,
            _ => motion,
        }
    }

    fn destination(&self, motion: Motion) -> usize {
        let (end, caret) = (self.text.len(), self.caret);
        let mut stops = self.text.grapheme_indices(true).map(|(at, _)| at).chain([end]);
        let mut words = self.text.unicode_word_indices().map(|(at, word)| (at, at + word.len()));
        match self.in_text_order(motion) {
            Motion::Back | Motion::Left => stops.rfind(|&at| at < caret).unwrap_or(0),
            Motion::Forward | Motion::Right => stops.find(|&at| at > caret).unwrap_or(end),
            Motion::WordBack => words.rfind(|word| word.0 < caret).map_or(0, |word| word.0),
            Motion::WordForward => words.find(|word| word.1 > caret).map_or(end, |word| word.1),
            Motion::Start => 0,
            Motion::End => end,
            Motion::Byte(byte) => stops.rfind(|&at| at <= byte).unwrap_or(0),
        }
    }

    /// The place for a caret that is nearest to `x` pixels from the left of the field's inside.
    pub fn byte_at(&self, x: f32, graphemes: &[Grapheme]) -> usize {
        let edges = graphemes
            .iter()
            .flat_map(|it| [(it.bytes.start, it.edges[0]), (it.bytes.end, it.edges[1])]);
        let distance = |edge: &(usize, f32)| (edge.1 - x - self.shift).abs();
        edges.min_by(|a, b| distance(a).total_cmp(&distance(b))).map_or(0, |edge| edge.0)
    }
}
