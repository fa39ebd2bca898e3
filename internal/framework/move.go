package framework

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/names"
)

// Move says what becomes of another provider's resource type in a moved block.
type Move struct {
	from, to, advice string
	// convert gets the schema of the target's model, and the values to start from.
	convert func(ctx context.Context, source []byte, own tfsdk.State, blank values) (values, error)
}

// MoveTo takes over a type whose state decodes from JSON into S. fill sets at least
// the key in a model that holds only defaults; the refresh that follows reads the rest.
func MoveTo[S, M any](from, to string, fill func(ctx context.Context, source S, model *M) error) Move {
	return Move{from: from, to: to, convert: func(ctx context.Context, encoded []byte, own tfsdk.State, blank values) (values, error) {
		var source S
		if err := json.Unmarshal(encoded, &source); err != nil {
			return nil, fmt.Errorf("reading the state of %s: %w", from, err)
		}
		codec := newCodec[M](own)
		model, err := codec.decode(ctx, blank)
		if err != nil {
			return nil, err
		}
		if err := fill(ctx, source, model); err != nil {
			return nil, err
		}
		return codec.encode(ctx, model)
	}}
}

// CannotMove is for a type with no counterpart. advice says in whole sentences what to do instead.
func CannotMove(from, advice string) Move {
	return Move{from: from, advice: advice}
}

// FirstOf is for a statement that covers several parts, such as roles, where ours covers one. parts is not empty.
// The move cannot see which one the configuration names, so it sets skip_destroy: any choice then takes nothing away.
func FirstOf(ctx context.Context, plural string, parts []string) string {
	if len(parts) > 1 {
		current(ctx).movedInPart = true
		Warn(ctx, "Resource Moved in Part", "The old resource covers the %s %q, and the new one covers one of them. Write a resource for each of the others. "+
			"The plan shows those as created, which only states again what the server has. This apply takes none of them away.", plural, parts)
	}
	return slices.Min(parts)
}

// MoveState goes by the type's name alone, because each CLI sends another provider address.
func (r *managedResource[C, M, O]) MoveState(context.Context) []resource.StateMover {
	return []resource.StateMover{{StateMover: func(ctx context.Context, req resource.MoveStateRequest, resp *resource.MoveStateResponse) {
		ctx, operation := begin(ctx)
		defer operation.finish(ctx, resp.TargetPrivate, &resp.Diagnostics)

		own, err := r.move(ctx, req.SourceTypeName, req.SourceRawState.JSON)
		if err != nil {
			report(&resp.Diagnostics, r.summary("Move"), "", err)
			return
		}
		r.inherit(operation.memory)
		own[names.AttrSkipDestroy] = tftypes.NewValue(tftypes.Bool, operation.movedInPart)
		// The identity is left to the refresh, which may complete the key.
		r.store(r.blank.with(own), &resp.TargetState, nil)
	}}}
}

func (r *managedResource[C, M, O]) move(ctx context.Context, from string, source []byte) (values, error) {
	advice := "Forget it with a removed block that sets destroy = false, and import the object instead."
	var targets []string
	for _, move := range r.service.Moves {
		switch {
		case move.from != from:
		case move.to == r.name:
			return move.convert(ctx, source, r.codec.own, r.blank)
		case move.to == "":
			advice = move.advice
		default:
			targets = append(targets, move.to)
			advice = "Move it to " + strings.Join(targets, " or ") + " instead."
		}
	}
	return nil, client.Errorf(nil, "%s cannot move to %s", from, r.name).WithRemedy("%s", advice)
}
