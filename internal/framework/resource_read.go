package framework

import (
	"context"
	"crypto/sha256"
	"encoding/hex"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/datatier/terraform-provider-datatier/internal/framework/verbatim"
)

// occasion says why an object is read.
type occasion bool

const (
	refreshed occasion = false
	written   occasion = true
)

// read returns the state of the object that prior names. Create, Update, Read
// and import all end here.
func (r *managedResource[C, M, O]) read(ctx context.Context, server *server[C], prior values, why occasion) (values, error) {
	object, state, err := r.fetch(ctx, server, prior)
	if err != nil {
		return nil, err
	}

	memory := current(ctx).memory
	if memory[importing] == marked {
		noteImportedJSON(memory, state)
	}
	delete(memory, importing)
	delete(memory, unrefreshed)
	for _, name := range r.definition.Respelled {
		answer := digest(state[name])
		if why == written || memory[answered+name] == answer {
			memory[answered+name] = answer
			if prior.isSet(name) || !r.isComputed(name) {
				state[name] = prior[name]
			}
		} else {
			delete(memory, answered+name)
		}
	}
	for _, secret := range r.definition.Secrets {
		secret.track(memory, object, state)
	}
	return state, nil
}

func (r *managedResource[C, M, O]) fetch(ctx context.Context, server *server[C], prior values) (object O, state values, err error) {
	model, err := r.codec.decode(ctx, prior)
	if err != nil {
		return object, nil, err
	}
	if err := server.Do(ctx, func(c C) (err error) {
		object, err = r.definition.Find(ctx, c, model)
		return err
	}); err != nil {
		return object, nil, err
	}
	state, err = r.flatten(ctx, object, *model, prior)
	return object, state, err
}

// flatten returns prior with the object's values, spelled as in prior where they mean the same.
func (r *managedResource[C, M, O]) flatten(ctx context.Context, object O, priorModel M, prior values) (values, error) {
	model := priorModel
	if err := r.definition.Flatten(ctx, object, &model); err != nil {
		return nil, err
	}
	if r.definition.KeepSpelling != nil {
		r.definition.KeepSpelling(&priorModel, &model)
	}
	own, err := r.encode(ctx, &model, prior)
	if err != nil {
		return nil, err
	}
	for name, value := range own {
		if r.equivalent(ctx, name, prior[name], value, tftypes.Value{}) {
			own[name] = prior[name]
		}
	}
	state := prior.with(own)
	for _, secret := range r.definition.Secrets {
		secret.withhold(prior, state)
	}
	return state, nil
}

// encode gives a model's values as arguments, marked as they are in before.
func (t *resourceType[C, M, O]) encode(ctx context.Context, model *M, before values) (values, error) {
	own, err := t.codec.encode(ctx, model)
	own = own.withTexts(verbatim.Escape)
	for name, value := range own {
		if sameUnmarked(before[name], value) {
			own[name] = before[name]
		}
	}
	return own, err
}

func digest(value tftypes.Value) string {
	sum := sha256.Sum256([]byte(value.String()))
	return hex.EncodeToString(sum[:16])
}
