package record_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/internal/framework/object"
	"github.com/datatier/terraform-provider-datatier/internal/framework/record"
)

var (
	readAll  = hold.Path{"right", hold.Any, "read"}
	readOne  = hold.Path{"right", "t1", "read"}
	writeOne = hold.Path{"right", "t1", "write"}
	role     = hold.Path{"role", "app"}
)

func sharing(paths ...hold.Path) hold.Set { return hold.Set{Shared: paths} }

// remove plans a delete whose Read has noted all that is declared so far.
func remove(r *record.Record, removal *record.Removal) error {
	removal.Keeps = r.Refreshed(&record.Managed{}, removal.Drops.Paths())
	_, err := r.Delete(removal)
	return err
}

func declares(holds hold.Set, livesOn ...hold.Path) func(*record.Record) error {
	return func(r *record.Record) error { return r.Declare(&record.Declaration{Holds: holds, LivesOn: livesOn}) }
}

func owns(table string, paths ...hold.Path) func(*record.Record) error {
	return declares(hold.Set{Shared: paths, Owns: []hold.Path{{"right", table}}})
}

func deletes(holds hold.Set, final bool) func(*record.Record) error {
	return func(r *record.Record) error { return remove(r, &record.Removal{Drops: holds, Final: final}) }
}

func forbids(path hold.Path) func(*record.Record) error {
	return func(r *record.Record) error { return r.Forbid(path, errors.New("it must go too")) }
}

func forgets(path hold.Path) func(*record.Record) error {
	return func(r *record.Record) error { return r.Forget([]hold.Path{path}) }
}

func replaces(holds hold.Set) func(*record.Record) error {
	return func(r *record.Record) error {
		d := &record.Declaration{Holds: holds}
		return errors.Join(r.Declare(d), remove(r, &record.Removal{Drops: holds, Final: true, Successor: d}))
	}
}

func TestRecord_judgesTwoResourcesAlikeInEitherOrder(t *testing.T) {
	exclusive := func(paths ...hold.Path) hold.Set {
		return hold.Set{Shared: paths, Scopes: []hold.Path{{"right", "t1"}}}
	}
	for name, test := range map[string]struct {
		a, b func(*record.Record) error
		want string
	}{
		"one object twice":         {declares(hold.One(role...)), declares(hold.One(role...)), "cannot both be true"},
		"shared rights":            {declares(sharing(readAll)), declares(sharing(readOne, writeOne)), ""},
		"a scope that has it too":  {declares(sharing(readAll)), declares(exclusive(readOne, writeOne)), ""},
		"a scope that lacks it":    {declares(sharing(readAll)), declares(exclusive(writeOne)), "cannot both be true"},
		"a right in what is owned": {declares(sharing(readAll)), owns("t1", readAll), "states all such access"},
		"a right beside it":        {declares(sharing(readOne)), owns("t2"), ""},
		"a scope inside it":        {declares(exclusive()), owns("t1"), "states all such access"},
		"a scope across it":        {declares(hold.Set{Scopes: []hold.Path{{"right", hold.Any, "read"}}}), owns("t1"), ""},
		"a removal in it":          {deletes(sharing(readOne), false), owns("t1"), ""},
		"an object's new address":  {declares(hold.One(role...)), deletes(hold.One(role...), true), "would delete"},
		"a statement's":            {declares(hold.One(role...)), deletes(hold.One(role...), false), ""},
		"a parent that goes":       {declares(sharing(readOne), role), deletes(hold.One(role...), true), "lives on it"},
		"a parent that returns":    {declares(sharing(readOne), role), replaces(hold.One(role...)), ""},
		"a parent that must go":    {declares(hold.One(role...)), forbids(role), "it must go too"},
		"one that is forgotten":    {forgets(role), forbids(role), "it must go too"},
		"one that does go":         {deletes(hold.One(role...), true), forbids(role), ""},
		"one of many parents":      {declares(sharing(readOne), hold.Path{"role", hold.Any}), deletes(hold.One(role...), true), ""},
	} {
		for _, order := range [][2]func(*record.Record) error{{test.a, test.b}, {test.b, test.a}} {
			var r record.Record
			err := errors.Join(order[0](&r), order[1](&r))
			if (err == nil) != (test.want == "") || !strings.Contains(fmt.Sprint(err), test.want) {
				t.Errorf("%s: got %v, want %q", name, err, test.want)
			}
		}
	}
}

func TestRecord_theSecondOfTwoOverlappingResourcesActs(t *testing.T) {
	for _, removalFirst := range []bool{false, true} {
		var r record.Record
		stays, goes := &record.Declaration{Holds: sharing(readAll)}, &record.Removal{Drops: sharing(readOne, writeOne)}
		var err error
		if removalFirst {
			err = errors.Join(remove(&r, goes), r.Declare(stays))
		} else {
			err = errors.Join(r.Declare(stays), remove(&r, goes))
		}
		if restores, keeps := r.Threat(stays).Exists, len(
			goes.Keeps,
		) == 1; err != nil || restores != removalFirst ||
			keeps == removalFirst {
			t.Errorf("removal first %t: restores %t, keeps %q, error %v", removalFirst, restores, goes.Keeps, err)
		}
	}
}

func TestRecord_aDeclarationAwaitsThePlanOfWhatWasReadBeforeIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var r record.Record
		keeps := r.Refreshed(&record.Managed{State: object.Object{}}, []hold.Path{readOne}, "id")
		stays := &record.Declaration{Holds: sharing(readAll)}
		if err := r.Declare(stays); err != nil {
			t.Fatal(err)
		}
		threatened := make(chan bool)
		go func() {
			r.AwaitPlans(t.Context(), stays)
			threatened <- r.Threat(stays).Exists
		}()
		synctest.Wait()

		shrinks := &record.Managed{}
		r.Planning("id", shrinks)
		err := r.Remove(&record.Removal{Drops: sharing(readOne), Keeps: keeps})
		if shrinks.Release(); !<-threatened || err != nil {
			t.Errorf("the declaration missed the update (%v)", err)
		}
	})
}

func TestRecord_aWriteAwaitsARemovalThatDidNotKnowOfIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var r record.Record
		declared, end, _ := r.BeginWrite(t.Context(), hold.Set{},
			&record.Removal{Drops: sharing(readOne), Keeps: []hold.Path{role}})
		if declared(readOne) || !declared(role) {
			t.Error("a removal must keep what its note names, and nothing else")
		}
		began := make(chan error, 1)
		go func() {
			_, _, err := r.BeginWrite(t.Context(), sharing(readAll), &record.Removal{})
			began <- err
		}()
		if synctest.Wait(); len(began) > 0 {
			t.Error("the write began during the removal")
		}
		if end(); <-began != nil {
			t.Error("the write did not begin after it")
		}
	})
}

// BenchmarkRecord's time per resource should not grow with their number.
func BenchmarkRecord(b *testing.B) {
	for _, size := range []int{500, 5000, 50000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				var r record.Record
				for i := range size {
					table := fmt.Sprint("t", i)
					d := &record.Declaration{Holds: sharing(hold.Path{"right", table, "read"}), LivesOn: []hold.Path{role}}
					err := errors.Join(r.Declare(d), remove(&r, &record.Removal{Drops: sharing(hold.Path{"right", table})}))
					if err != nil || r.Threat(d).Exists {
						b.Fatal("a kept right is threatened: ", err)
					}
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*size), "ns/resource")
		})
	}
}
