package nats

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/nats"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Resource("datatier_nats_stream")
func newStreamResource() framework.Type[*nats.Client] {
	var r streamResource
	return framework.Resource[*nats.Client, streamResourceModel, nats.Stream]{
		Schema:  r.schema(),
		Key:     []string{names.AttrName},
		Replace: []string{attrStorage, "persist_mode", "allow_msg_counter"},
		// From ">" to ">" comes back as the destination of the subject transform.
		ServerNormalized: []string{"republish_source", "republish_destination"},
		Validate:         r.validate,
		ReplaceIf:        r.replaceIf,
		Check:            r.check,
		Opaque:           []string{names.AttrDescription},
		Find:             r.find,
		Flatten:          flattenStream,
		Create:           r.create,
		Update:           r.update,
		Delete:           r.delete,
		List:             listStreams,
		Needs:            r.needs,
		Container:        func(m *streamResourceModel) string { return m.Name.ValueString() },
		Contents:         r.contents,
		Discards:         r.discards,
		Swap:             r.swap,
		Exposed:          []string{names.AttrForceDestroy},
	}
}

type streamResource struct{}

// validate takes what is unknown, like what is null, to be off, so no rule may fire on an absence that is unknown.
func (streamResource) validate(_ context.Context, m *streamResourceModel) error {
	if convert.Known(m.Subjects) {
		if err := nats.CheckDisjoint(convert.Strings(m.Subjects)); err != nil {
			return report.AttributeError(attrSubjects, err)
		}
	}
	off := func(flag types.Bool) bool { return !flag.IsUnknown() && !flag.ValueBool() }
	mirrors, sourced := len(m.Mirror.Elements()) > 0, len(m.Sources.Elements()) > 0
	maxAge, markers := convert.Duration(m.MaxAge), convert.Duration(m.SubjectDeleteMarkerTTL) > 0
	discardsNew := m.Discard.IsUnknown() || m.Discard.Canonical() == nats.DiscardNew
	limitsSubjects := m.MaxMsgsPerSubject.IsUnknown() || m.MaxMsgsPerSubject.ValueInt64() > 0
	async := m.PersistMode.Canonical() == nats.PersistAsync
	const onlyOrigin = "cannot go with a mirror block: a mirror takes messages from its origin alone"
	return firstBroken(
		rule{mirrors && len(m.Subjects.Elements()) > 0, attrSubjects, onlyOrigin},
		rule{mirrors && sourced, "source", onlyOrigin},
		rule{mirrors && m.FirstSeq.ValueInt64() > 0,
			"first_seq", "cannot go with a mirror block: a mirror keeps its origin's sequences"},
		rule{m.Subjects.Equal(convert.Set(nil)) && !mirrors && !sourced && convert.Known(m.Mirror, m.Sources),
			attrSubjects, "cannot be empty without a mirror or a source block"},
		rule{maxAge > 0 && convert.Duration(m.DuplicateWindow) > maxAge, "duplicate_window", "cannot be longer than max_age"},
		rule{m.DiscardNewPerSubject.ValueBool() && (!discardsNew || !limitsSubjects),
			"discard_new_per_subject", `needs discard = "new" and max_msgs_per_subject`},
		rule{m.AllowRollup.ValueBool() && m.DenyPurge.ValueBool(),
			"allow_rollup_hdrs", "cannot go with deny_purge: a rollup is a purge"},
		rule{markers && (off(m.AllowMsgTTL) || off(m.AllowRollup)),
			"subject_delete_marker_ttl",
			"needs allow_msg_ttl = true and allow_rollup_hdrs = true, which the server would turn on"},
		rule{m.AllowMsgSchedules.ValueBool() && off(m.AllowRollup),
			"allow_msg_schedules", "needs allow_rollup_hdrs = true, which the server would turn on"},
		rule{async && (m.Replicas.ValueInt64() > 1 || m.Storage.Canonical() == nats.StorageMemory || m.AllowAtomic.ValueBool()),
			"persist_mode", `= "async" needs file storage, one replica and no allow_atomic`},
		rule{m.RepublishHeadersOnly.ValueBool() && m.RepublishDestination.IsNull(),
			"republish_headers_only", "needs republish_source and republish_destination"},
	)
}

func (streamResource) replaceIf(prior, plan *streamResourceModel) []string {
	var replacing []string
	for name, wasOn := range map[string]types.Bool{
		"allow_msg_schedules": prior.AllowMsgSchedules,
		"allow_msg_ttl":       prior.AllowMsgTTL,
		"deny_delete":         prior.DenyDelete,
		"deny_purge":          prior.DenyPurge,
	} {
		if wasOn.ValueBool() {
			replacing = append(replacing, name)
		}
	}
	if prior.Retention.Canonical() == nats.RetentionWorkQueue ||
		plan.Retention.Canonical() == nats.RetentionWorkQueue || plan.Retention.IsUnknown() {
		replacing = append(replacing, "retention")
	}
	if len(plan.Mirror.Elements()) > 0 || plan.Mirror.IsUnknown() {
		replacing = append(replacing, "mirror")
	}
	// The server takes a higher one in place, and at its next restart purges a stream that starts below it.
	if plan.FirstSeq.IsUnknown() || plan.FirstSeq.ValueInt64() > max(prior.FirstSeq.ValueInt64(), 1) {
		replacing = append(replacing, "first_seq")
	}
	return replacing
}

func (streamResource) check(ctx context.Context, c *nats.Client, change framework.Change[streamResourceModel]) error {
	prior, plan := change.Prior, change.Planned
	if change.Action == framework.Deleting {
		return nil
	}
	features, err := plan.features(ctx)
	if err == nil {
		err = requireFeatures(ctx, c, features)
	}
	if err == nil && prior != nil {
		err = requireUpdates(ctx, c, prior, plan)
	}
	if err != nil || prior != nil && prior.Subjects.Equal(plan.Subjects) || plan.Name.IsUnknown() {
		return err
	}
	if old := change.Counterpart; old != nil {
		if err := c.ClaimSubjects(ctx, old.Name.ValueString(), nil, true); err != nil {
			return err
		}
	}
	var subjects []string
	if convert.Known(plan.Subjects) {
		subjects = convert.Strings(plan.Subjects)
	}
	return report.AttributeError(attrSubjects, c.ClaimSubjects(ctx, plan.Name.ValueString(), subjects, change.Replacing))
}

// needs has the origins, from which a mirror takes its mirror_direct, and the consumers that they are copied through.
func (streamResource) needs(m *streamResourceModel) (paths []hold.Path) {
	var config nats.StreamConfig
	_ = m.expandOrigins(context.Background(), &config) // It fails only for unknown values, which state never has.
	for _, origin := range config.Origins() {
		if origin.External != nil {
			continue
		}
		if paths = append(paths, hold.Path{typeStream, origin.Name}); origin.Consumer != nil {
			paths = append(paths, hold.Path{typeConsumer, origin.Name, origin.Consumer.Name})
		}
	}
	return paths
}

func (streamResource) find(ctx context.Context, c *nats.Client, m *streamResourceModel) (nats.Stream, error) {
	return findStreamByName(ctx, c, m.Name.ValueString())
}

func (streamResource) create(ctx context.Context, c *nats.Client, plan *streamResourceModel) error {
	var config nats.StreamConfig
	if err := expandCheckedStream(ctx, c, plan, &config); err != nil {
		return err
	}
	return c.CreateStream(ctx, config)
}

func (streamResource) update(ctx context.Context, c *nats.Client, _, plan *streamResourceModel) error {
	return updateStore(ctx, c, plan.Name.ValueString(), func(config *nats.StreamConfig) error {
		return expandCheckedStream(ctx, c, plan, config)
	})
}

func (streamResource) delete(ctx context.Context, c *nats.Client, state *streamResourceModel) error {
	return c.DeleteStream(ctx, state.Name.ValueString())
}

// swap keeps the consumers of a stream that is replaced under the same name, which may be an application's.
func (r streamResource) swap(ctx context.Context, c *nats.Client, prior, plan *streamResourceModel) error {
	var config nats.StreamConfig
	if err := expandCheckedStream(ctx, c, plan, &config); err != nil {
		return err
	}
	if prior.Name.Equal(plan.Name) && !prior.ForceDestroy.ValueBool() {
		return c.ReplaceStream(ctx, config)
	}
	if err := client.IgnoreNotFound(r.delete(ctx, c, prior)); err != nil {
		return err
	}
	return c.CreateStream(ctx, config)
}

// expandCheckedStream refuses what the server would accept and then override.
func expandCheckedStream(
	ctx context.Context, c *nats.Client, plan *streamResourceModel, config *nats.StreamConfig,
) error {
	if err := plan.expand(ctx, config); err != nil {
		return err
	}
	if config.Sealed && (config.MaxAge != 0 || config.Discard != nats.DiscardNew) {
		return client.Errorf(nil, "it is sealed, which cannot be undone").
			WithRemedy(`Declare what sealing forces: discard = "new", deny_delete = true, deny_purge = true and no max_age.`)
	}
	return checkMirrorDirect(ctx, c, plan)
}

// checkMirrorDirect refuses a mirror_direct that the server would overwrite with its origin's allow_direct.
// The origin may change in the same apply, so the plan cannot tell.
func checkMirrorDirect(ctx context.Context, c *nats.Client, plan *streamResourceModel) error {
	if plan.MirrorDirect.IsNull() || !convert.Known(plan.MirrorDirect, plan.Mirror) {
		return nil
	}
	mirrors, err := convert.Objects[sourceModel](ctx, plan.Mirror)
	if err != nil || len(mirrors) == 0 || len(mirrors[0].External) > 0 {
		return err
	}
	origin, err := c.FindStream(ctx, mirrors[0].Name.ValueString())
	if err == nil && origin.Config.AllowDirect != plan.MirrorDirect.ValueBool() {
		return client.Errorf(nil,
			"mirror_direct must be %t, as allow_direct is on stream %q", origin.Config.AllowDirect, origin.Config.Name).
			WithRemedy("Leave mirror_direct out, or change allow_direct on the origin.")
	}
	return client.IgnoreNotFound(err)
}
