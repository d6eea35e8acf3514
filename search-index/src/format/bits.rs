//! Numbers of any width, packed without gaps, the lowest bit first.

/// How many bits a number needs.
pub fn width_of(number: u32) -> usize {
    (u32::BITS - number.leading_zeros()) as usize
}

#[derive(Default)]
pub struct BitWriter {
    bytes: Vec<u8>,
    /// Where the next number goes. The bits that it skips are 0.
    pub at: usize,
}

impl BitWriter {
    pub fn push(&mut self, number: u32, width: usize) {
        let (first, bits) = (self.at / 8, u64::from(number) << (self.at % 8));
        self.at += width;
        self.bytes.resize(self.at.div_ceil(8), 0);
        self.bytes[first..].iter_mut().zip(bits.to_le_bytes()).for_each(|(byte, bits)| *byte |= bits);
    }

    /// Moves on to a whole byte, and returns its index.
    pub fn align(&mut self) -> usize {
        self.at = self.at.next_multiple_of(8);
        self.at / 8
    }

    /// Ends with the padding that lets a reader load eight bytes at any bit.
    pub fn finish(mut self) -> Vec<u8> {
        self.bytes.resize(self.at.div_ceil(8) + 8, 0);
        self.bytes
    }
}

#[derive(Clone, Copy)]
pub struct BitReader<'a> {
    pub bytes: &'a [u8],
    pub at: usize,
}

impl BitReader<'_> {
    /// The next 57 bits or more. Past the end they are all 1, which ends any search for one.
    #[inline]
    pub fn peek(self) -> u64 {
        let word = self.bytes.get(self.at / 8..).and_then(<[u8]>::first_chunk);
        word.map_or(u64::MAX, |word| u64::from_le_bytes(*word) >> (self.at % 8))
    }

    #[inline]
    pub fn take(&mut self, width: usize) -> u64 {
        let number = self.peek() & ((1 << width) - 1);
        self.at += width;
        number
    }

    /// Moves past the next 1, and returns how many bits came before it.
    #[inline]
    pub fn take_zeros(&mut self) -> usize {
        let start = self.at;
        while self.peek() == 0 {
            self.at += 56;
        }
        self.at += self.peek().trailing_zeros() as usize + 1;
        self.at - start - 1
    }
}
