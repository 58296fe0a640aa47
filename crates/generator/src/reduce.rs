//! Makes a program smaller for as long as it keeps its fault.

use std::io;

use crate::judge::{Fault, Judge};
use crate::piece::Piece;
use crate::program::Program;

pub fn reduce(judge: &mut Judge, program: Program, fault: Fault) -> io::Result<(Program, Fault)> {
    let mut reduction = Reduction { judge, program, fault, has_shrunk: true };
    while std::mem::take(&mut reduction.has_shrunk) {
        for file in (0..reduction.program.files.len()).rev() {
            reduction.shrink(&mut vec![file])?;
        }
    }
    Ok((reduction.program, reduction.fault))
}

struct Reduction<'a> {
    judge: &'a mut Judge,
    program: Program,
    fault: Fault,
    has_shrunk: bool,
}

impl Reduction<'_> {
    /// A path is the position of a file, and then of each part on the way down.
    fn piece(&mut self, path: &[usize]) -> &mut Piece {
        path[1..].iter().fold(&mut self.program.files[path[0]], |piece, &part| &mut piece.parts[part])
    }

    fn shrink(&mut self, path: &mut Vec<usize>) -> io::Result<()> {
        for smaller in replacements(self.piece(path)) {
            let before = std::mem::replace(self.piece(path), smaller);
            if let Some(fault) = self.judge.same_fault(&self.program, &self.fault)? {
                (self.fault, self.has_shrunk) = (fault, true);
                break;
            }
            *self.piece(path) = before;
        }
        // Later lines use earlier ones, so they have to go first.
        for part in (0..self.piece(path).parts.len()).rev() {
            path.push(part);
            self.shrink(path)?;
            path.pop();
        }
        Ok(())
    }
}

/// The simplest piece of the same kind, and then each one that is inside.
fn replacements(piece: &Piece) -> Vec<Piece> {
    let Some(simplest) = &piece.simplest else { return Vec::new() };
    let mut found = vec![Piece::text(simplest)];
    let mut inside: Vec<_> = piece.parts.iter().collect();
    while let Some(part) = inside.pop() {
        if part.simplest == piece.simplest { found.push(part.clone()) } else { inside.extend(&part.parts) }
    }
    found
}
