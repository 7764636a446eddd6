//! Copying a column a few rows at a time, to be encoded later and elsewhere.

use super::{AnyColumn, ColumnImage};
use crate::Tick;
use crate::row_set::Rows;
use tickwind_wire::Bytes;

/// Some cloned rows. Calling it encodes them, with `None` for a row that is absent.
pub(crate) type Piece = Box<dyn FnOnce() -> Vec<(u32, Option<Bytes>)> + Send>;

/// One column's rows. Where pieces overlap, the later one holds.
pub(crate) struct ColumnCopy {
    /// All but the rows.
    head: ColumnImage,
    pieces: Vec<Piece>,
}

impl ColumnCopy {
    /// All of `column`, whose last commit was at `tick`.
    pub fn whole(column: &dyn AnyColumn, tick: Tick) -> Self {
        let rows: Vec<Rows> = column.present().words().collect();
        Self::of(column, tick, vec![column.copy_rows(&rows)])
    }

    /// `pieces` must hold every row of `column` as it now is.
    pub fn of(column: &dyn AnyColumn, tick: Tick, pieces: Vec<Piece>) -> Self {
        let (name, schema) = (column.id().into(), column.schema());
        let head = ColumnImage { name, schema, rows: Vec::new(), written: column.written(tick) };
        Self { head, pieces }
    }

    /// `None` if it holds nothing.
    pub fn into_image(self) -> Option<ColumnImage> {
        let mut rows: Vec<_> = self.pieces.into_iter().flat_map(|piece| piece()).collect();
        rows.sort_by_key(|row| row.0);
        let latest = rows.chunk_by_mut(|a, b| a.0 == b.0).filter_map(|copies| {
            let (row, value) = copies.last_mut()?;
            Some((*row, value.take()?))
        });
        let image = ColumnImage { rows: latest.collect(), ..self.head };
        (!image.rows.is_empty() || !image.written.is_empty()).then_some(image)
    }
}
