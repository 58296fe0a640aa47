//! Loads and stores the parts of elements. A record that fits a lane moves whole, and is taken apart by shifts.

use strict_runtime::{Placement, Storage};

use super::lanes::{Lanes, Typed};
use crate::kernel::{Access, Instruction, LaneOperator, Vector};

/// All the bits of so many bytes.
fn ones(bytes: u8) -> i64 {
    (u64::MAX >> (64 - 8 * u32::from(bytes))) as i64
}

impl Lanes {
    /// `list` is a position among the inputs.
    pub fn load(&mut self, list: usize, Placement { stride, offset, storage }: Placement) -> Option<Typed> {
        let (lane_bytes, size) = (self.kernel.lane_bytes, storage.size());
        if size > lane_bytes {
            return None;
        }
        // Neighbouring parts share a load if they can. None reaches past its element.
        let (loaded, shared) = (stride.min(lane_bytes), offset - offset % lane_bytes);
        let start = (stride - loaded).min(if offset + size <= shared + lane_bytes { shared } else { offset });
        let mut vector = self.add(Instruction::Load(Access { list, stride, offset: start, size: loaded }));
        if offset > start {
            vector = self.add(Instruction::ShiftRight(vector, 8 * (offset - start)));
        }
        if offset + size < start + loaded {
            vector = self.apply_literal(LaneOperator::And, vector, ones(size));
        }
        let (low, high) = match storage {
            Storage::Word => return self.number(vector),
            Storage::Single => {
                let number = self.add(Instruction::FromSingle(vector));
                return self.number(number);
            }
            Storage::Boolean => (0, 1),
            _ => storage.bounds()?,
        };
        if low < 0 && size < lane_bytes {
            // This extends the sign.
            let raised = self.apply_literal(LaneOperator::Xor, vector, -low);
            vector = self.apply_literal(LaneOperator::Subtract, raised, -low);
        }
        self.bounded(vector, low.into(), high.into()).map(Typed::Whole)
    }

    /// Into the first input. No two parts have the same place, and the rest of the element stays as it is.
    pub fn store(&mut self, parts: &[(Placement, Typed)]) -> Option<()> {
        let stride = parts.first()?.0.stride;
        if stride > self.kernel.lane_bytes {
            for &(place, part) in parts {
                let bits = self.bits(place.storage, part)?;
                self.kernel
                    .stores
                    .push((Access { list: 0, stride, offset: place.offset, size: place.storage.size() }, bits));
            }
            return Some(());
        }
        let whole_element = Access { list: 0, stride, offset: 0, size: stride };
        let (mut shifted_parts, mut kept) = (Vec::new(), ones(stride));
        for &(Placement { offset, storage, .. }, part) in parts {
            let (mut bits, all) = (self.bits(storage, part)?, ones(storage.size()));
            let may_spill = matches!(part, Typed::Whole(whole) if whole.low < 0);
            if may_spill && offset + storage.size() < stride {
                bits = self.apply_literal(LaneOperator::And, bits, all);
            }
            shifted_parts.push(if offset > 0 { self.add(Instruction::ShiftLeft(bits, 8 * offset)) } else { bits });
            kept &= !(all << (8 * offset));
        }
        if kept != 0 {
            let old = self.add(Instruction::Load(whole_element));
            shifted_parts.push(self.apply_literal(LaneOperator::And, old, kept));
        }
        let element = shifted_parts.into_iter().reduce(|left, right| self.apply(LaneOperator::Or, left, right))?;
        self.kernel.stores.push((whole_element, element));
        Some(())
    }

    /// A stored value fits its storage, as its constraint has seen to. Only the sign of an integer reaches further.
    fn bits(&mut self, storage: Storage, part: Typed) -> Option<Vector> {
        match (storage, part) {
            _ if storage.size() > self.kernel.lane_bytes => None,
            (Storage::Word, Typed::Number(number)) => Some(number),
            (Storage::Single, Typed::Number(number)) => Some(self.add(Instruction::ToSingle(number))),
            _ => self.as_whole(part).map(|whole| whole.vector),
        }
    }
}
