//! What a function's code refers to, and giving those things other numbers.

use anyhow::Result;
use std::convert::Infallible;
use std::ops::Range;
use wasm_encoder::Encode;
use wasm_encoder::reencode::{self, Reencode};
use wasmparser::{BlockType, FunctionBody, Operator};

/// A function's code, with the places in it that name a function or a type of call.
pub(super) struct Code<'a> {
    bytes: &'a [u8],
    references: Vec<(Range<u32>, Reference)>,
    /// Whether it names nothing else but the first memory, table and global.
    pub is_plain: bool,
}

#[derive(Clone, Copy)]
enum Reference {
    Function(u32),
    /// That of a call through the first table.
    Type(u32),
}

impl<'a> Code<'a> {
    pub fn scan(body: &FunctionBody<'a>) -> Result<Self> {
        use Operator::*;
        let mut code = Self { bytes: body.as_bytes(), references: Vec::new(), is_plain: true };
        let (mut operators, first) = (body.get_operators_reader()?, body.range().start);
        while !operators.eof() {
            // Each of those that are listed has an opcode of one byte.
            let operands = operators.original_position() + 1;
            let reference = match operators.read()? {
                Call { function_index } | ReturnCall { function_index } => {
                    Reference::Function(function_index)
                }
                RefFunc { function_index } => {
                    code.is_plain = false;
                    Reference::Function(function_index)
                }
                CallIndirect { type_index, table_index: 0 } => Reference::Type(type_index),
                other => {
                    code.is_plain &= !names_a_part_of_the_module(&other);
                    continue;
                }
            };
            let place = (operands - first) as u32..(operators.original_position() - first) as u32;
            code.references.push((place, reference));
        }
        Ok(code)
    }

    pub fn functions(&self) -> impl Iterator<Item = usize> {
        self.references.iter().filter_map(|(_, reference)| match *reference {
            Reference::Function(index) => Some(index as usize),
            Reference::Type(_) => None,
        })
    }

    /// For a module in which the types of this one's start at `first_type`.
    pub fn renumbered(&self, numbers: &mut Numbering, first_type: u32) -> Vec<u8> {
        let (mut new, mut copied) = (Vec::with_capacity(self.bytes.len()), 0);
        for (place, reference) in &self.references {
            new.extend_from_slice(&self.bytes[copied..place.start as usize]);
            copied = place.end as usize;
            match *reference {
                Reference::Function(index) => numbers.of(index).encode(&mut new),
                Reference::Type(index) => {
                    [first_type + index, 0].iter().for_each(|operand| operand.encode(&mut new))
                }
            }
        }
        new.extend_from_slice(&self.bytes[copied..]);
        new
    }
}

/// Of the other instructions that LLVM writes.
fn names_a_part_of_the_module(operator: &Operator<'_>) -> bool {
    use Operator::*;
    match operator {
        GlobalGet { global_index } | GlobalSet { global_index } => *global_index != 0,
        Block { blockty } | Loop { blockty } | If { blockty } => {
            matches!(blockty, BlockType::FuncType(_))
        }
        CallIndirect { .. } | ReturnCallIndirect { .. } => true,
        TableGet { .. } | TableSet { .. } | TableSize { .. } | TableGrow { .. } => true,
        TableFill { .. } | TableCopy { .. } | MemoryInit { .. } | DataDrop { .. } => true,
        Try { .. } | TryTable { .. } | Throw { .. } => true,
        _ => false,
    }
}

/// The numbers that one module's functions have in another. One that has none gets the next that is free.
pub(super) struct Numbering {
    numbers: Vec<Option<u32>>,
    /// Those that have got one in that way, in order.
    added: Vec<u32>,
    first_free: u32,
    /// How many of those have been asked for.
    written: usize,
}

impl Numbering {
    pub fn new(functions: usize, first_free: usize) -> Self {
        let first_free = first_free as u32;
        Self { numbers: vec![None; functions], added: Vec::new(), first_free, written: 0 }
    }

    pub fn set(&mut self, old: u32, new: u32) {
        self.numbers[old as usize] = Some(new);
    }

    pub fn of(&mut self, old: u32) -> u32 {
        *self.numbers[old as usize].get_or_insert_with(|| {
            self.added.push(old);
            self.first_free + self.added.len() as u32 - 1
        })
    }

    /// The old number of the next function that has to be written.
    pub fn next_added(&mut self) -> Option<u32> {
        self.added.get(self.written).copied().inspect(|_| self.written += 1)
    }
}

impl Reencode for Numbering {
    type Error = Infallible;

    fn function_index(&mut self, old: u32) -> Result<u32, reencode::Error> {
        Ok(self.of(old))
    }
}
