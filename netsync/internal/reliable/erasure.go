package reliable

const (
	window    = 32   // the most symbols that one repair combines
	maxSymbol = 1200 // bytes
	slots     = 512 + 2*window
)

// products and inverses are the arithmetic of GF(256), where adding is xor.
var products, inverses = func() (products *[256][256]byte, inverses [256]byte) {
	products = new([256][256]byte)
	for a := range 256 {
		for b := 1; b < 256; b++ { // a×b is 2×(a×(b/2)), plus a if b is odd
			half := products[a][b/2]
			products[a][b] = half<<1 ^ half>>7*0x1d ^ byte(b&1*a)
			if products[a][b] == 1 {
				inverses[a] = byte(b)
			}
		}
	}
	return products, inverses
}()

// factor returns a symbol's weight in the repair of a datagram. The weights form
// a Cauchy matrix, so n repairs of the same symbols replace any n of them.
func factor(serial uint8, number uint64) byte { return inverses[(serial|0x80)^byte(number&0x7f)] }

// addMultiple adds data times a factor to sum. The shorter is padded with zeros.
func addMultiple(sum, data []byte, factor byte) []byte {
	for len(sum) < len(data) {
		sum = append(sum, 0)
	}
	times, part := &products[factor], sum[:len(data)]
	for i, b := range data {
		part[i] ^= times[b]
	}
	return sum
}

// buffers are spare ones, each with room for a symbol.
type buffers [][]byte

func (b *buffers) get() []byte {
	last := len(*b) - 1
	if last < 0 {
		return make([]byte, 0, maxSymbol)
	}
	buffer := (*b)[last]
	*b = (*b)[:last]
	return buffer
}

func (b *buffers) put(buffer []byte) { *b = append(*b, buffer[:0]) }

// An equation says that the symbols from first on, times their factors, add up to sum.
type equation struct {
	first   uint64
	span    int // the factors from here on are 0
	factors [window]byte
	sum     []byte
}

// A decoder finds symbols by Gaussian elimination. It keeps at most one equation
// that starts at each number, with 1 as its first factor; one with a span of 1 is
// the symbol itself. It forgets those that are more than a window below next.
type decoder struct {
	next    uint64 // everything below has been delivered
	ring    *[slots]equation
	buffers buffers
}

func (d *decoder) at(number uint64) *equation {
	if d.ring == nil {
		return nil
	}
	if e := &d.ring[number%slots]; e.first == number && e.span > 0 {
		return e
	}
	return nil
}

func (d *decoder) addSymbol(number uint64, data []byte) {
	if number >= d.next {
		d.add(equation{first: number, span: 1, factors: [window]byte{1}, sum: append(d.buffers.get(), data...)})
	}
}

// addRepair takes a combination of the span symbols below end.
func (d *decoder) addRepair(serial uint8, end uint64, span int, sum []byte) {
	if end > d.next {
		e := equation{first: end - uint64(span), span: span, sum: append(d.buffers.get(), sum...)}
		for i := range span {
			e.factors[i] = factor(serial, e.first+uint64(i))
		}
		d.add(e)
	}
}

// add eliminates an equation's symbols from the first on, until it starts where
// no other does. It gives up after two windows, which bounds the work.
func (d *decoder) add(e equation) {
	if d.ring == nil {
		d.ring = new([slots]equation)
	}
	for range 2 * window {
		e.trim()
		if e.span == 0 || e.first >= d.next+slots-window-1 {
			break
		}
		other := d.at(e.first)
		if other == nil && e.first < d.next {
			break
		}
		if other == nil {
			d.ring[e.first%slots] = e.normalised()
			return
		}
		if e.span < other.span {
			e, *other = *other, e.normalised()
		}
		times := e.factors[0]
		addMultiple(e.factors[:], other.factors[:other.span], times)
		e.sum = addMultiple(e.sum, other.sum, times)
	}
	d.buffers.put(e.sum)
}

// trim drops the factors at each end that are 0.
func (e *equation) trim() {
	for e.span > 0 && e.factors[e.span-1] == 0 {
		e.span--
	}
	for e.span > 0 && e.factors[0] == 0 {
		copy(e.factors[:], e.factors[1:])
		e.first, e.span, e.factors[window-1] = e.first+1, e.span-1, 0
	}
}

func (e equation) normalised() equation {
	if e.factors[0] != 1 {
		times := inverses[e.factors[0]] ^ 1 // x + x×(k+1) is x×k
		addMultiple(e.factors[:], e.factors[:], times)
		addMultiple(e.sum, e.sum, times)
	}
	return e
}

// take returns the next symbol, perhaps padded with zeros, or nil if it is not known yet.
func (d *decoder) take() []byte {
	end := d.next + 1
	for number := d.next; number < end; number++ {
		e := d.at(number)
		if e == nil {
			return nil
		}
		end = max(end, number+uint64(e.span))
	}
	for ; end > d.next; end-- {
		for e := d.at(end - 1); e.span > 1; e.span-- {
			last := e.span - 1
			e.sum, e.factors[last] = addMultiple(e.sum, d.at(e.first+uint64(last)).sum, e.factors[last]), 0
		}
	}
	symbol := d.at(d.next).sum
	d.advance()
	return symbol
}

func (d *decoder) advance() {
	if old := d.at(d.next - window); old != nil {
		d.buffers.put(old.sum)
		*old = equation{}
	}
	d.next++
}
