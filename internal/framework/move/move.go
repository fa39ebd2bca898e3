// Package move takes over the state of another provider's resources, for moved blocks.
package move

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/framework/object"
	"github.com/datatier/terraform-provider-datatier/internal/framework/private"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/names"
)

// Move says what becomes of one of the other provider's types.
type Move struct {
	from, to, advice string
	convert          func(ctx context.Context, source []byte, target Target) (object.Object, error)
}

// Target is the type that a resource moves to.
type Target struct {
	Name string
	// Fields holds the schema of its model.
	Fields   tfsdk.State
	Defaults object.Object
	Private  *private.State
}

// To takes over a type whose state decodes from JSON into S. fill sets at least
// the key in a model that holds only defaults; the refresh that follows reads the rest.
func To[S, M any](from, to string, fill func(ctx context.Context, source S, model *M) error) Move {
	return Move{
		from: from,
		to:   to,
		convert: func(ctx context.Context, encoded []byte, target Target) (object.Object, error) {
			return convert(ctx, encoded, target, fill)
		},
	}
}

// ToOneOf is To for a resource that covers several parts, such as roles, where ours covers one.
// parts returns at least one, or an error. fill gets the first. The move cannot see which one the
// configuration names, so it sets skip_destroy if there is a choice: no choice then takes anything away.
func ToOneOf[S, M any](
	from, to, plural string, parts func(source S) ([]string, error), fill func(source S, part string, model *M),
) Move {
	return Move{
		from: from,
		to:   to,
		convert: func(ctx context.Context, encoded []byte, target Target) (object.Object, error) {
			var covered []string
			state, err := convert(ctx, encoded, target, func(_ context.Context, source S, model *M) (err error) {
				if covered, err = parts(source); err == nil {
					fill(source, slices.Min(covered), model)
				}
				return err
			})
			if err == nil && len(covered) > 1 {
				state.SetBool(names.AttrSkipDestroy, true)
				report.Warn(ctx, "Resource Moved in Part", "The old resource covers the %s %q, and the new one covers one "+
					"of them. Write a resource for each of the others. The plan shows those as created, which only states "+
					"again what the server has. This apply takes none of them away.", plural, covered)
			}
			return state, err
		},
	}
}

// Impossible is for a type with no counterpart. advice says in whole sentences what to do instead.
func Impossible(from, advice string) Move { return Move{from: from, advice: advice} }

// State converts a resource's state. It goes by the type's name alone, because each CLI sends another provider address.
func State(ctx context.Context, moves []Move, from string, source []byte, target Target) (object.Object, error) {
	advice := "Forget it with a removed block that sets destroy = false, and import the object instead."
	var others []string
	for _, move := range moves {
		switch {
		case move.from != from:
		case move.to == target.Name:
			return move.convert(ctx, source, target)
		case move.to == "":
			advice = move.advice
		default:
			others = append(others, move.to)
			advice = "Move it to " + strings.Join(others, " or ") + " instead."
		}
	}
	return nil, client.Errorf(nil, "%s cannot move to %s", from, target.Name).WithRemedy("%s", advice)
}

func convert[S, M any](
	ctx context.Context, encoded []byte, target Target, fill func(context.Context, S, *M) error,
) (object.Object, error) {
	var source S
	if err := json.Unmarshal(encoded, &source); err != nil {
		return nil, fmt.Errorf("reading the other provider's state: %w", err)
	}
	codec := object.NewCodec[M](target.Fields)
	model, err := codec.Decode(ctx, target.Defaults)
	if err = cmp.Or(err, private.Attach(model, target.Private)); err != nil {
		return nil, err
	}
	if err := fill(ctx, source, model); err != nil {
		return nil, err
	}
	filled, err := codec.Encode(ctx, model)
	return target.Defaults.With(filled), err
}
