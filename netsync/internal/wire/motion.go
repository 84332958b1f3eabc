package wire

import (
	_ "embed"
	"math/bits"
)

// A Trail is the last three changes of a moving number, newest first. With the
// number itself it is all that the model remembers, and it forgets: two clients
// that got the same four frames hold the same trails and can share the fifth.
type Trail [3]int32

// A Pace is how a number is being sent.
type Pace struct {
	Shift   uint8 // low bits left out of it
	Gap     int32 // ticks since it was last sent
	LastGap int32 // the Gap before that one
}

// MaxShift is the largest Pace.Shift.
const MaxShift = 5

// Round returns v without its low shift bits, to the nearest.
func Round(v int64, shift uint8) int64 { return (v + 1<<shift>>1) >> shift << shift }

// The model predicts that a number keeps its velocity, and codes how far it
// missed. The odds of each miss come from a table, chosen by the pace, the
// velocity, the last two accelerations and how far the object's previous
// number missed. Command train makes the tables.
const (
	paces, speeds, accelerations, jerks, surprises = 7, 5, 9, 5, 5

	// Contexts is the number of situations that the model tells apart.
	Contexts = paces * speeds * accelerations * jerks * surprises
	// Tables is the number of tables. Contexts with like odds share one, so that
	// all of them stay in the processor's cache.
	Tables = 128
	// Symbols is the number of classes of miss: none, then for each sign 1, 2,
	// 3, seven powers of two, and anything larger.
	Symbols = 1 + 2*escape

	escape    = 11
	tableSize = 2 * (Symbols + 1)
)

// model is a byte for each context, which names its table, and then the tables.
//
//go:embed motion.bin
var model string

func table(index int) string { return model[Contexts+index*tableSize:][:tableSize] }

// A Surprise is how far the model missed an object's earlier numbers in this
// frame. A collision jolts them all, so one miss foretells the next. The zero
// value is for an object's first number.
type Surprise uint8

// A Guess is the model's prediction of one number.
type Guess struct {
	Context int
	value   int64 // in units of 1<<Shift
	sign    int64 // motion is mirrored to be positive, which halves the tables
}

// Predict guesses the successor of last.
func Predict(last int64, t *Trail, p Pace, s Surprise) Guess {
	half := int64(1) << p.Shift >> 1
	v1, v2, v3 := (int64(t[0])+half)>>p.Shift, (int64(t[1])+half)>>p.Shift, (int64(t[2])+half)>>p.Shift
	g := Guess{value: (last+half)>>p.Shift + v1, sign: 1}
	pace := int(shiftClass[p.Shift])
	if p.Gap > 1 || p.LastGap > 1 {
		g.value += v1*int64(p.Gap)/int64(p.LastGap) - v1
		pace = paces - 1
		if p.Shift > 2 {
			pace--
		}
	}
	g.sign = (4*sign(v1)+2*sign(v2)+sign(v3))>>63 | 1 // that of the last change that was not zero
	context := pace*speeds + int(speedClass[least(v1*g.sign, 16)])
	context = context*accelerations + int(accelerationClass[within((v1-v2)*g.sign, 7)+7])
	context = context*jerks + int(within((v2-v3)*g.sign, 2)+2)
	g.Context = context*surprises + int(s)
	return g
}

// These do without branches. Motion is noisy, so the processor would guess half
// of them wrong, and that would cost more than all the rest of the coding.

func sign(v int64) int64          { return v>>63 | int64(uint64(-v)>>63) }
func least(a, b int64) int64      { return b + (a-b)&((a-b)>>63) }
func within(v, limit int64) int64 { return -least(-least(v, limit), limit) }

var (
	shiftClass        = [MaxShift + 1]uint8{0, 1, 1, 2, 3, 4}
	speedClass        = [17]uint8{0, 1, 2, 2, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 4}
	accelerationClass = [15]uint8{0, 1, 1, 1, 1, 2, 3, 4, 5, 6, 7, 7, 7, 7, 8}
	surpriseClass     = [escape + 1]Surprise{1, 2, 3, 3, 4, 4, 4, 4, 4, 4, 4, 4}
)

// Miss returns the class of the guess's miss of value, and the size of the miss.
func (g Guess) Miss(value int64, p Pace) (symbol int, size uint64) {
	miss := (value>>p.Shift - g.value) * g.sign
	size = uint64(miss * sign(miss))
	class := least(int64(min(size, uint64(bits.Len64(size)+1))), escape)
	return int(2*class - (sign(miss)+1)>>1), size
}

// After returns the surprise once a miss of this class is known too.
func (s Surprise) After(symbol int) Surprise {
	return Surprise(-least(-int64(s), -int64(surpriseClass[(symbol+1)/2])))
}

// Push adds the newest change to the trail.
func (t *Trail) Push(change int64) {
	*t = Trail{int32(max(min(change, 1<<30), -1<<30)), t[0], t[1]}
}

// Motion codes the step of one object's moving numbers from their values to the
// targets, rounded to the pace's shift. It updates the values and the trails.
func (c *Coder) Motion(values, targets []int64, trails []Trail, p Pace) {
	var surprise Surprise
	for i := range trails {
		g := Predict(values[i], &trails[i], p, surprise)
		symbol, size := g.Miss(Round(targets[i], p.Shift), p)
		symbol = c.symbol(table(int(model[g.Context])), symbol)
		switch class := (symbol + 1) / 2; {
		case class < 4:
			size = uint64(class)
		case class < escape:
			size = 1<<(class-2) | c.Bits(class-2, size)
		default:
			size = c.Uint(size)
		}
		value := (g.value + int64(size)*int64(symbol&1*2-1)*g.sign) << p.Shift
		trails[i].Push(value - values[i])
		values[i] = value
		surprise = surprise.After(symbol)
	}
}
