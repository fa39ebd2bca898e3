package framework

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
)

// operation is what a definition's functions can reach through their context
// during one request. It is not for use from several goroutines.
type operation struct {
	warnings     diag.Diagnostics
	memory       memory
	atPlan       bool
	replacing    bool
	forceDestroy bool
	movedInPart  bool
}

type operationKey struct{}

func begin(ctx context.Context) (context.Context, *operation) {
	started := &operation{memory: memory{}}
	return context.WithValue(ctx, operationKey{}, started), started
}

func current(ctx context.Context) *operation {
	if running, ok := ctx.Value(operationKey{}).(*operation); ok {
		return running
	}
	return &operation{memory: memory{}}
}

// Warn shows the user a warning. The summary is fixed, and the detail is whole sentences.
func Warn(ctx context.Context, summary, detailFormat string, args ...any) {
	current(ctx).warnings.AddWarning(summary, fmt.Sprintf(detailFormat, args...))
}

// AtPlan reports whether this is a plan, where nothing should be waited for.
func AtPlan(ctx context.Context) bool { return current(ctx).atPlan }

// Replacing reports whether CheckPlan is asked about the delete that a planned replacement begins with.
func Replacing(ctx context.Context) bool { return current(ctx).replacing }

// ForceDestroy reports whether the resource being deleted may take its contents with it.
func ForceDestroy(ctx context.Context) bool { return current(ctx).forceDestroy }

// Importing reports whether Flatten is filling in an import or a list result. It is
// for an attribute that is left alone while unset, and so is otherwise not read.
func Importing(ctx context.Context) bool { return current(ctx).memory[importing] == marked }

// Remember keeps a value in the resource's private state, which is no place for a secret.
func Remember(ctx context.Context, name, value string) { current(ctx).memory[noted+name] = value }

// Recall returns what Remember kept.
func Recall(ctx context.Context, name string) (value string, ok bool) {
	value, ok = current(ctx).memory[noted+name]
	return value, ok
}

// memory is a resource's private state. Each key is one of these prefixes and a name.
type memory map[string]string

const (
	// noted holds what a resource asked to Remember.
	noted = "note:"
	// answered holds a digest of how the server spelled what we wrote.
	answered = "answer:"
	// inherited marks a secret that came by import or move and that we have not sent.
	inherited = "inherited:"
	// fingerprinted holds the fingerprint of a secret's stored hash.
	fingerprinted = "fingerprint:"
	// drifted marks a secret whose stored hash no longer has that fingerprint.
	drifted = "drifted:"
	// importedJSON holds a digest of imported text that generated configuration would respell.
	importedJSON = "json:"
	// unrefreshed, which takes no name, marks a plan that could not ask the server.
	unrefreshed = "unrefreshed"
	// importing, which takes no name, marks an import until its first read.
	importing = "importing"

	privateKey = "datatier"
	marked     = "true"
)

// privateState is the Plugin Framework's, whose type is internal.
type privateState interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

// resume begins an operation that has private state.
func resume(ctx context.Context, private privateState, diags *diag.Diagnostics) (context.Context, *operation) {
	ctx, resumed := begin(ctx)
	stored, getDiags := private.GetKey(ctx, privateKey)
	diags.Append(getDiags...)
	if len(stored) > 0 {
		if err := json.Unmarshal(stored, &resumed.memory); err != nil {
			diags.AddError("Unable to Read Private State", explain("", err))
		}
	}
	if resumed.memory == nil {
		resumed.memory = memory{}
	}
	return ctx, resumed
}

// finish hands over the operation's warnings and its private state.
func (o *operation) finish(ctx context.Context, private privateState, diags *diag.Diagnostics) {
	diags.Append(o.warnings...)
	var stored []byte
	if len(o.memory) > 0 {
		stored, _ = json.Marshal(o.memory) // A map of strings always encodes.
	}
	diags.Append(private.SetKey(ctx, privateKey, stored)...)
}
