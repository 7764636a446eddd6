//! A node's layout and paint, as CSS. Only numbers and fixed words go into it, and never any text.

use std::fmt::Write;
use tickwind_ui::{Align, Node, Role, Theme};
use tickwind_view::Color;

/// What differs from the defaults of the style sheet in `dom.js`.
pub(super) fn of_node(Node { layout, paint, role, .. }: &Node) -> String {
    let (padding, font) = (layout.padding, paint.font);
    let mut css = format!(
        "gap:{}px;padding:{}px {}px;border-radius:{}px;color:{};font-size:{}px;flex:{} {} {};",
        layout.gap,
        padding.y,
        padding.x,
        paint.radius,
        color(paint.ink),
        font.size,
        layout.grow,
        u8::from(!layout.is_rigid),
        if layout.starts_empty { "0px" } else { "auto" },
    );
    let lengths = [
        ("width", layout.width),
        ("height", layout.height),
        ("min-width", layout.min_width),
        ("min-height", layout.min_height),
        ("max-width", layout.max_width),
        ("max-height", layout.max_height),
    ];
    for (property, pixels) in lengths {
        pixels.inspect(|pixels| _ = write!(css, "{property}:{pixels}px;"));
    }
    paint.fill.inspect(|&fill| _ = write!(css, "background:{};", color(fill)));
    let is_text = *role == Role::Text;
    let switches = [
        (layout.is_row, "flex-direction:row;"),
        (layout.wraps, "flex-wrap:wrap;"),
        (layout.scrolls, "overflow:hidden auto;"),
        (layout.is_one_line, "white-space:pre;overflow:hidden;text-overflow:ellipsis;"),
        (layout.is_hidden, "display:none;"),
        (font.bold, "font-weight:700;"),
        (is_text && paint.has_shadow && paint.fill.is_none(), "text-shadow:0 1px 2px #000c;"),
        (layout.along == Align::Center, "justify-content:center;justify-content:safe center;"),
        (layout.along == Align::End, "justify-content:end;justify-content:safe end;"),
    ];
    css.extend(switches.into_iter().filter_map(|(is_on, rule)| is_on.then_some(rule)));
    let property = if is_text { "text-align" } else { "align-items" };
    _ = match (layout.across, is_text) {
        (Align::Stretch, _) => Ok(()),
        (Align::Center, _) => write!(css, "{property}:center"),
        (Align::Start, true) => write!(css, "{property}:left"),
        (Align::End, true) => write!(css, "{property}:right"),
        (Align::Start, false) => write!(css, "{property}:start"),
        (Align::End, false) => write!(css, "{property}:end"),
    };
    css
}

/// The variables that the style sheet takes from the theme.
pub(super) fn of_theme(theme: &Theme) -> String {
    let [ink, faint, dialog] = [theme.ink, theme.faint_ink(), theme.dialog].map(color);
    let Theme { gap, text_size, .. } = theme;
    format!("--ink:{ink};--faint:{faint};--dialog:{dialog};--gap:{gap}px;font-size:{text_size}px")
}

fn color(color: Color) -> String {
    format!("#{:08x}", u32::from_be_bytes(color.to_bytes()))
}
