package chipmunk

import (
	"errors"
	"fmt"
	"reflect"
	"sync"
	"unsafe"

	"github.com/jakecoffman/cp/v2"
)

type arbiterSet = cp.HashSet[cp.ShapePair, *cp.Arbiter]

// Every private field of cp that this package reads or writes.
var (
	spaceStamp       = find[cp.Space, uint]("stamp")
	spaceDT          = find[cp.Space, float64]("curr_dt")
	spaceBias        = find[cp.Space, float64]("collisionBias")
	spacePersistence = find[cp.Space, uint]("collisionPersistence")
	spaceAwake       = find[cp.Space, []*cp.Body]("dynamicBodies")
	spaceFixed       = find[cp.Space, []*cp.Body]("staticBodies")
	spaceIslands     = find[cp.Space, []*cp.Body]("sleepingComponents")
	spaceNextID      = find[cp.Space, uint]("shapeIDCounter")
	spaceStill       = find[cp.Space, *cp.SpatialIndex]("staticShapes")
	spaceMoving      = find[cp.Space, *cp.SpatialIndex]("dynamicShapes")
	spaceSolving     = find[cp.Space, []*cp.Constraint]("constraints")
	spaceArbiters    = find[cp.Space, []*cp.Arbiter]("arbiters")
	spaceCache       = find[cp.Space, *arbiterSet]("cachedArbiters")
	spacePool        = find[cp.Space, sync.Pool]("pooledArbiters")

	bodyPos           = find[cp.Body, cp.Vector]("p")
	bodyVelocity      = find[cp.Body, cp.Vector]("v")
	bodyBias          = find[cp.Body, cp.Vector]("v_bias")
	bodyAngle         = find[cp.Body, float64]("a")
	bodySpin          = find[cp.Body, float64]("w")
	bodySpinBias      = find[cp.Body, float64]("w_bias")
	bodyInverseMass   = find[cp.Body, float64]("m_inv")
	bodyInverseMoment = find[cp.Body, float64]("i_inv")
	bodyTransform     = find[cp.Body, cp.Transform]("transform")
	bodyIdle          = find[cp.Body, float64]("sleepingIdleTime")
	bodySpace         = find[cp.Body, *cp.Space]("space")
	bodyShapes        = find[cp.Body, []*cp.Shape]("shapeList")
	bodyArbiters      = find[cp.Body, *cp.Arbiter]("arbiterList")
	bodyJoints        = find[cp.Body, *cp.Constraint]("constraintList")
	bodyRoot          = find[cp.Body, *cp.Body]("sleepingRoot")
	bodyNext          = find[cp.Body, *cp.Body]("sleepingNext")

	jointSpace   = find[cp.Constraint, *cp.Space]("space")
	jointNextA   = find[cp.Constraint, *cp.Constraint]("next_a")
	jointNextB   = find[cp.Constraint, *cp.Constraint]("next_b")
	jointCollide = find[cp.Constraint, bool]("collideBodies")

	arbiterBounce   = find[cp.Arbiter, float64]("e")
	arbiterFriction = find[cp.Arbiter, float64]("u")
	arbiterCount    = find[cp.Arbiter, int]("count")
	arbiterPoints   = find[cp.Arbiter, []cp.Contact]("contacts")
	arbiterNormal   = find[cp.Arbiter, cp.Vector]("n")
	arbiterHandler  = find[cp.Arbiter, *cp.CollisionHandler]("handler")
	arbiterStamp    = find[cp.Arbiter, uint]("stamp")
	arbiterState    = find[cp.Arbiter, int]("state")
	keyA            = find[cp.ShapePair, *cp.Shape]("a")
	keyB            = find[cp.ShapePair, *cp.Shape]("b")

	pointOnA         = find[cp.Contact, cp.Vector]("r1")
	pointOnB         = find[cp.Contact, cp.Vector]("r2")
	pointNormal      = find[cp.Contact, float64]("jnAcc")
	pointTangent     = find[cp.Contact, float64]("jtAcc")
	pointNormalMass  = find[cp.Contact, float64]("nMass")
	pointTangentMass = find[cp.Contact, float64]("tMass")
	pointBounce      = find[cp.Contact, float64]("bounce")
	pointBias        = find[cp.Contact, float64]("bias")
	pointFeature     = find[cp.Contact, cp.HashValue]("hash")

	foundA      = find[cp.CollisionInfo, *cp.Shape]("a")
	foundB      = find[cp.CollisionInfo, *cp.Shape]("b")
	foundNormal = find[cp.CollisionInfo, cp.Vector]("n")
	foundCount  = find[cp.CollisionInfo, int]("count")
	foundPoints = find[cp.CollisionInfo, []cp.Contact]("arr")

	polySides  = find[cp.PolyShape, []cp.SplittingPlane]("planes")
	sideEnd    = find[cp.SplittingPlane, cp.Vector]("v0")
	sideNormal = find[cp.SplittingPlane, cp.Vector]("n")

	searchA         = find[cp.SupportContext, *cp.Shape]("shape1")
	searchB         = find[cp.SupportContext, *cp.Shape]("shape2")
	supportA        = find[cp.SupportContext, cp.SupportPointFunc]("func1")
	supportB        = find[cp.SupportContext, cp.SupportPointFunc]("func2")
	closestOnA      = find[cp.ClosestPoints, cp.Vector]("a")
	closestOnB      = find[cp.ClosestPoints, cp.Vector]("b")
	closestNormal   = find[cp.ClosestPoints, cp.Vector]("n")
	closestDistance = find[cp.ClosestPoints, float64]("d")
)

// A field is the offset of an F within an S.
type field[S, F any] uintptr

// errLayout names the fields that were not found. A game may build with a newer
// cp than ours, so NewSpace checks it, and no field is used unless it is nil.
var errLayout error

func find[S, F any](name string) field[S, F] {
	in, want := reflect.TypeFor[S](), reflect.TypeFor[F]()
	f, ok := in.FieldByName(name)
	if !ok || f.Type != want || len(f.Index) != 1 {
		errLayout = errors.Join(errLayout, fmt.Errorf("%v has no field %s of type %v", in, name, want))
	}
	return field[S, F](f.Offset)
}

func (f field[S, F]) of(s *S) *F { return (*F)(unsafe.Add(unsafe.Pointer(s), f)) }

// cacheKey returns what cp files the arbiter of two shapes under.
func cacheKey(a, b *cp.Shape) (hash cp.HashValue, key cp.ShapePair) {
	*keyA.of(&key), *keyB.of(&key) = a, b
	return cp.HashPair(cp.HashValue(unsafe.Pointer(a)), cp.HashValue(unsafe.Pointer(b))), key
}
