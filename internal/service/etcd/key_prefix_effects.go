package etcd

import (
	"context"
	"maps"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/etcd"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
)

// prefixEffects is what writing a prefix does, and which keys of others it touches.
type prefixEffects struct {
	etcd.PrefixChange
	// overwritten get another value, though the plan shows them as new.
	overwritten keySet
	// purged are deleted because the prefix is exclusive, and late are those of them that the plan has not seen.
	purged, late keySet
	// released leave state and stay on the server.
	released keySet
}

// effectsOf compares the plan with the keys on the server. shown are those that the plan has an earlier value of.
func effectsOf(plan *keyPrefixResourceModel, shown keySet, current map[string]etcd.Key) prefixEffects {
	prefix, notes := expandKeyPrefix(plan), plan.Notes.Get()
	effects := prefixEffects{overwritten: keySet{}, purged: keySet{}, late: keySet{}, released: keySet{}}
	effects.Put = prefix.Values
	for name, key := range current {
		value, wanted := prefix.Values[name]
		switch full := fullName(prefix.Name, name); {
		case wanted:
			if value != key.Value && !shown[full] && !notes.Declared[full] {
				effects.overwritten[full] = true
			}
		case notes.Declared[full]:
			effects.Delete = append(effects.Delete, name)
		case plan.Exclusive.ValueBool():
			effects.Delete, effects.purged[full] = append(effects.Delete, name), true
			if key.CreateRevision > notes.Newest {
				effects.late[full] = true
			}
		case shown[full]:
			effects.released[full] = true
		}
	}
	return effects
}

// refusal is for what touches keys of others unasked, or unseen.
func (e prefixEffects) refusal(plan *keyPrefixResourceModel) error {
	if len(e.overwritten) > 0 && !plan.AdoptExisting.ValueBool() && !plan.Exclusive.ValueBool() {
		return client.Errorf(client.ErrAlreadyExists, "it would overwrite %s", e.overwritten.describe()).
			WithRemedy("Declare the values that they have, or set adopt_existing = true to overwrite them.")
	}
	// Terraform gives a create nothing of its plan, so the apply could not tell which keys that had named.
	if len(e.purged) > 0 && !plan.isManaged() {
		return client.Errorf(client.ErrAlreadyExists, "it is exclusive, so creating it would delete %s", e.purged.describe()).
			WithRemedy("Only an update can keep to the keys that its plan has named. Apply it without exclusive " +
				"first, and then set that. Or import the prefix.")
	}
	if len(e.late) > 0 {
		return client.Errorf(nil, "since the plan's refresh, it has gained %s", e.late.describe()).
			WithRemedy("Plan again, with a refresh, to see what would be deleted.")
	}
	return nil
}

func (e prefixEffects) warn(ctx context.Context, prefix string) {
	if len(e.purged) > 0 {
		report.Warn(ctx, "etcd Keys of Others Will Be Deleted",
			"The prefix %q is exclusive, so the apply deletes %s.", prefix, e.purged.describe())
	}
	if len(e.overwritten) > 0 {
		report.Warn(ctx, "etcd Keys of Others Will Be Overwritten",
			"Under the prefix %q, the apply gives the declared values to %s.", prefix, e.overwritten.describe())
	}
	if len(e.released) > 0 {
		report.Warn(ctx, "etcd Keys of Others Stay", "The prefix %q forgets, and leaves on the server, %s. "+
			"With exclusive = true it would delete them.", prefix, e.released.describe())
	}
}

// checkKeyPrefix leaves what depends on an unknown value to the plan that Terraform makes during the apply.
func checkKeyPrefix(ctx context.Context, c *etcd.Client, prior, plan *keyPrefixResourceModel) error {
	if plan.Keys.IsUnknown() || plan.KeysBase64.IsUnknown() {
		return nil
	}
	prefix, current := plan.Prefix.ValueString(), map[string]etcd.Key{}
	for key, err := range c.ListKeys(ctx, prefix) {
		if err != nil {
			return err
		}
		current[key.Name[len(prefix):]] = key
	}
	effects := effectsOf(plan, shownKeys(prior), current)
	// This look is later than the refresh, and it is the write that must not delete what came between.
	effects.late = nil
	if !convert.Known(plan.Keys, plan.KeysBase64, plan.Exclusive, plan.AdoptExisting) {
		effects.overwritten = nil
	}
	if err := effects.refusal(plan); err != nil {
		return err
	}
	effects.warn(ctx, prefix)
	return nil
}

// checkPrefixIsFree refuses at plan an exclusive prefix whose create would find keys. replaced may be nil.
func checkPrefixIsFree(ctx context.Context, c *etcd.Client, replaced, plan *keyPrefixResourceModel) error {
	if !plan.Exclusive.ValueBool() || !convert.Known(plan.Prefix, plan.AdoptExisting) || plan.AdoptExisting.ValueBool() {
		return nil
	}
	found, err := c.FindPrefix(ctx, plan.Prefix.ValueString())
	others := keysIn(found.Name, found.Values)
	if replaced != nil && replaced.Server.Equal(plan.Server) {
		own, emptied := replaced.ownKeys(), replaced.Exclusive.ValueBool()
		maps.DeleteFunc(others, func(name string, _ bool) bool {
			return own[name] || emptied && strings.HasPrefix(name, replaced.Prefix.ValueString())
		})
	}
	if err != nil || len(others) == 0 {
		return err
	}
	message := "it is exclusive, and already exists with " + others.describe()
	if len(others.without(keysOf(plan))) > 0 {
		message += ". An adoption deletes no keys, so it would need a first apply without exclusive"
	}
	return client.Errorf(client.ErrAlreadyExists, "%s", message)
}

// shownKeys is empty for an adoption, which is planned as a create.
func shownKeys(prior *keyPrefixResourceModel) keySet {
	if !prior.isManaged() {
		return nil
	}
	return keysOf(prior)
}
