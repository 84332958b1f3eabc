package chipmunk

import (
	"reflect"
	"strings"
	"testing"

	"github.com/jakecoffman/cp/v2"
)

// A field that cp gains may be state that Save misses, so every field is listed.
func TestCPHasTheLayoutThatWeKnow(t *testing.T) {
	if errLayout != nil {
		t.Errorf("cp's private fields have changed; update private.go:\n%v", errLayout)
	}
	for in, want := range map[reflect.Type]string{
		reflect.TypeFor[cp.Space](): "Iterations gravity damping IdleSpeedThreshold SleepTimeThreshold collisionSlop collisionBias " +
			"collisionPersistence stamp curr_dt dynamicBodies staticBodies rousedBodies sleepingComponents shapeIDCounter " +
			"staticShapes dynamicShapes constraints arbiters contactBuffersHead cachedArbiters pooledArbiters locked " +
			"usesWildcards collisionHandlers defaultHandler skipPostStep postStepCallbacks StaticBody",
		reflect.TypeFor[cp.Body](): "UserData id velocity_func position_func m m_inv i i_inv cog p v f a w t transform v_bias w_bias " +
			"space shapeList arbiterList constraintList sleepingRoot sleepingNext sleepingIdleTime",
		reflect.TypeFor[cp.Shape](): "Class space body massInfo bb sensor e u surfaceV UserData collisionType Filter hashid",
		reflect.TypeFor[cp.Arbiter](): "e u surface_vr UserData a b body_a body_b thread_a thread_b count contacts n " +
			"handler handlerA handlerB swapped stamp state",
		reflect.TypeFor[cp.Contact]():    "r1 r2 nMass tMass bounce jnAcc jtAcc jBias bias hash",
		reflect.TypeFor[cp.Constraint](): "Class space a b next_a next_b maxForce errorBias maxBias collideBodies PreSolve PostSolve UserData",
	} {
		var names []string
		for f := range in.Fields() {
			names = append(names, f.Name)
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("the fields of %v have changed; decide what State must hold of them\n got %s\nwant %s", in, got, want)
		}
	}
}

func TestAnUnknownLayoutIsAnErrorThatNamesTheField(t *testing.T) {
	t.Cleanup(func() { errLayout = nil })
	find[cp.Body, float32]("w")
	if _, err := NewSpace(nil, nil); err == nil || !strings.Contains(err.Error(), "cp.Body has no field w of type float32") {
		t.Errorf("NewSpace returned %v", err)
	}
}
