//! The encodings of the few x86-64 instructions that kernels need. Names and opcodes are those of Intel's manual.

/// The number of a general or a vector register.
pub(super) type Register = u8;

pub(super) const RAX: Register = 0;
pub(super) const RCX: Register = 1;
pub(super) const RDI: Register = 7;
pub(super) const R11: Register = 11;

#[derive(Clone, Copy)]
pub(super) enum Operand {
    Register(Register),
    /// So many bytes after the address in a general register.
    Memory(Register, i32),
}

/// An instruction with a VEX prefix.
#[derive(Clone, Copy)]
pub(super) struct Opcode {
    /// 1 to 3, for those that start with 0F, 0F 38 and 0F 3A.
    table: u8,
    code: u8,
    /// The bits W, L and pp, where they lie in the prefix.
    flags: u8,
}

const W: u8 = 0x80;
const L: u8 = 4;
const PREFIX_66: u8 = 1;

impl Opcode {
    /// On 256 bits.
    const fn new(table: u8, code: u8) -> Opcode {
        Opcode { table, code, flags: L | PREFIX_66 }
    }

    pub const fn on_128_bits(self) -> Opcode {
        Opcode { flags: self.flags & !L, ..self }
    }

    const fn on_quadwords(self) -> Opcode {
        Opcode { flags: self.flags | W, ..self }
    }
}

pub(super) const VMOVUPD_LOAD: Opcode = Opcode::new(1, 0x10);
pub(super) const VMOVUPD_STORE: Opcode = Opcode::new(1, 0x11);
pub(super) const VMOVD_LOAD: Opcode = Opcode::new(1, 0x6E).on_128_bits();
pub(super) const VMOVQ_LOAD: Opcode = VMOVD_LOAD.on_quadwords();
pub(super) const VMOVD_STORE: Opcode = Opcode::new(1, 0x7E).on_128_bits();
pub(super) const VMOVQ_STORE: Opcode = VMOVD_STORE.on_quadwords();
pub(super) const VMOVHPD_LOAD: Opcode = Opcode::new(1, 0x16).on_128_bits();
pub(super) const VMOVHPD_STORE: Opcode = Opcode::new(1, 0x17).on_128_bits();
pub(super) const VPINSRW: Opcode = Opcode::new(1, 0xC4).on_128_bits();
pub(super) const VPINSRD: Opcode = Opcode::new(3, 0x22).on_128_bits();
pub(super) const VPEXTRB: Opcode = Opcode::new(3, 0x14).on_128_bits();
pub(super) const VPEXTRW: Opcode = Opcode::new(3, 0x15).on_128_bits();
pub(super) const VPEXTRD: Opcode = Opcode::new(3, 0x16).on_128_bits();
pub(super) const VINSERTI128: Opcode = Opcode::new(3, 0x38);
pub(super) const VEXTRACTI128: Opcode = Opcode::new(3, 0x39);
pub(super) const VPSHUFB: Opcode = Opcode::new(2, 0x00);
pub(super) const VPSHUFD: Opcode = Opcode::new(1, 0x70);
pub(super) const VPERMQ: Opcode = Opcode::new(3, 0x00).on_quadwords();
pub(super) const VPBLENDVB: Opcode = Opcode::new(3, 0x4C);
pub(super) const VPTEST: Opcode = Opcode::new(2, 0x17);
pub(super) const VPAND: Opcode = Opcode::new(1, 0xDB);
pub(super) const VPOR: Opcode = Opcode::new(1, 0xEB);
pub(super) const VPXOR: Opcode = Opcode::new(1, 0xEF);
pub(super) const VPMINSD: Opcode = Opcode::new(2, 0x39);
pub(super) const VPMAXSD: Opcode = Opcode::new(2, 0x3D);
pub(super) const VPMOVZXDQ: Opcode = Opcode::new(2, 0x35);
pub(super) const VADDPD: Opcode = Opcode::new(1, 0x58);
pub(super) const VSUBPD: Opcode = Opcode::new(1, 0x5C);
pub(super) const VMULPD: Opcode = Opcode::new(1, 0x59);
pub(super) const VDIVPD: Opcode = Opcode::new(1, 0x5E);
pub(super) const VSQRTPD: Opcode = Opcode::new(1, 0x51);
pub(super) const VROUNDPD: Opcode = Opcode::new(3, 0x09);
pub(super) const VCMPPD: Opcode = Opcode::new(1, 0xC2);
pub(super) const VCVTPD2PS: Opcode = Opcode::new(1, 0x5A);
pub(super) const VCVTPS2PD: Opcode = Opcode { flags: L, ..VCVTPD2PS };

/// For lanes of 4 bytes, and of 8.
pub(super) type Sized = [Opcode; 2];
pub(super) const VPBROADCAST: Sized = [Opcode::new(2, 0x58), Opcode::new(2, 0x59)];
pub(super) const VPMOVZXB: Sized = [Opcode::new(2, 0x31), Opcode::new(2, 0x32)];
pub(super) const VPMOVZXW: Sized = [Opcode::new(2, 0x33), Opcode::new(2, 0x34)];
pub(super) const VPADD: Sized = [Opcode::new(1, 0xFE), Opcode::new(1, 0xD4)];
pub(super) const VPSUB: Sized = [Opcode::new(1, 0xFA), Opcode::new(1, 0xFB)];
/// `vpmulld` and `vpmuldq`
pub(super) const VPMUL: Sized = [Opcode::new(2, 0x40), Opcode::new(2, 0x28)];
pub(super) const VPCMPEQ: Sized = [Opcode::new(1, 0x76), Opcode::new(2, 0x29)];
pub(super) const VPCMPGT: Sized = [Opcode::new(1, 0x66), Opcode::new(2, 0x37)];
/// By a literal. The direction takes the place of the first register.
pub(super) const VPSHIFT: Sized = [Opcode::new(1, 0x72), Opcode::new(1, 0x73)];
pub(super) const SHIFT_LEFT: Register = 6;
pub(super) const SHIFT_RIGHT: Register = 2;

#[derive(Clone, Copy)]
pub(super) enum Condition {
    NotZero = 0x85,
    Less = 0x8C,
}

/// The four bytes of a distance that is not yet known, by where they end.
pub(super) struct Pending(usize);

#[derive(Default)]
pub(super) struct Assembler {
    pub code: Vec<u8>,
}

impl Assembler {
    /// `second` is 0 for an instruction that takes none.
    pub fn vector(&mut self, opcode: Opcode, first: Register, second: Register, third: Operand) {
        let (Operand::Register(base) | Operand::Memory(base, _)) = third;
        let high_bits = first >> 3 << 7 | base >> 3 << 5;
        self.code.extend([0xC4, (!high_bits & 0xE0) | opcode.table, opcode.flags | (!second & 15) << 3, opcode.code]);
        self.operands(first, third);
    }

    pub fn vector_with_byte(&mut self, opcode: Opcode, first: Register, second: Register, third: Operand, byte: u8) {
        self.vector(opcode, first, second, third);
        self.code.push(byte);
    }

    fn operands(&mut self, register: Register, operand: Operand) {
        match operand {
            Operand::Register(other) => self.code.push(0xC0 | (register & 7) << 3 | other & 7),
            // The form with an index byte, and no index, takes every base.
            Operand::Memory(base, distance) => {
                self.code.extend([0x84 | (register & 7) << 3, 0x20 | base & 7]);
                self.code.extend(distance.to_le_bytes());
            }
        }
    }

    fn general(&mut self, code: u8, register: Register, operand: Operand) {
        let (Operand::Register(base) | Operand::Memory(base, _)) = operand;
        self.code.extend([0x48 | register >> 3 << 2 | base >> 3, code]);
        self.operands(register, operand);
    }

    pub fn load(&mut self, register: Register, from: Operand) {
        self.general(0x8B, register, from);
    }

    pub fn clear(&mut self, register: Register) {
        self.general(0x33, register, Operand::Register(register));
    }

    pub fn set(&mut self, register: Register, integer: i64) {
        self.code.extend([0x48 | register >> 3, 0xB8 | register & 7]);
        self.code.extend(integer.to_le_bytes());
    }

    pub fn add(&mut self, register: Register, amount: i32) {
        self.general(0x81, 0, Operand::Register(register));
        self.code.extend(amount.to_le_bytes());
    }

    pub fn compare(&mut self, left: Register, right: Register) {
        self.general(0x3B, left, Operand::Register(right));
    }

    pub fn push(&mut self, register: Register) {
        self.code.extend([0x40 | register >> 3, 0x50 | register & 7]);
    }

    pub fn pop(&mut self, register: Register) {
        self.code.extend([0x40 | register >> 3, 0x58 | register & 7]);
    }

    /// Without `vzeroupper`, the narrow instructions of all other code would be slow.
    pub fn clear_upper_halves_and_return(&mut self) {
        self.code.extend([0xC5, 0xF8, 0x77, 0xC3]);
    }

    pub fn load_address(&mut self, register: Register) -> Pending {
        self.code.extend([0x48 | register >> 3 << 2, 0x8D, (register & 7) << 3 | 5, 0, 0, 0, 0]);
        Pending(self.code.len())
    }

    pub fn jump_if(&mut self, condition: Condition) -> Pending {
        self.code.extend([0x0F, condition as u8, 0, 0, 0, 0]);
        Pending(self.code.len())
    }

    pub fn resolve(&mut self, Pending(end): Pending, target: usize) {
        self.code[end - 4..end].copy_from_slice(&(target as i32 - end as i32).to_le_bytes());
    }
}
