package framework

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hcltext"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/internal/framework/object"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/names"
)

const (
	guardRemedy = "Empty it first. Or, to lose the data, set force_destroy = true and apply that on its own. " +
		"To keep it on the server, do the same with skip_destroy."
	movedRemedy       = "If only its address has changed, write a moved block."
	replacementRemedy = movedRemedy + " If it is tainted, run terraform untaint."
	consentRemedy     = "To accept the loss, set allow_data_loss = true."
	destroyRemedy     = "To accept the loss, set allow_data_loss = true and apply that before the destroy. " +
		"To leave it on the server as it is, do the same with skip_destroy."
)

// guard refuses to delete an object that holds data. causes are the attributes whose change replaces it, if any.
func (i instance[C, M, O]) guard(
	ctx context.Context, c C, state object.Object, change Change[M], causes []string,
) error {
	if i.definition.Contents == nil || state.Bool(names.AttrForceDestroy) {
		return nil
	}
	contents, err := i.definition.Contents(ctx, c, change)
	switch {
	case errors.Is(err, client.ErrNotFound):
		return err
	case err != nil:
		return i.uncounted(ctx, state, change, err, guardRemedy+i.serverRemedy(change))
	case contents.Held == "":
		return nil
	case contents.MaybeManaged && change.AtPlan && (!change.Replacing || i.renames(causes)):
		// Under the same key, the dependents of a replaced object do not change, and so are not destroyed first.
		i.warnOfBlock(ctx, "%s holds %s. The apply deletes it only if nothing is left once the resources "+
			"that depend on it are destroyed.", i.subject(state), contents.Held)
		return nil
	case len(causes) > 0:
		return report.AttributeError(causes[0], client.Errorf(nil, "changing %s replaces it, and it holds %s",
			strings.Join(causes, " and "), contents.Held).WithRemedy(guardRemedy))
	case change.Replacing:
		return client.Errorf(nil, "it would be deleted and made again, and it holds %s", contents.Held).
			WithRemedy("%s %s", guardRemedy, replacementRemedy)
	}
	return client.Errorf(nil, "it holds %s", contents.Held).
		WithRemedy("%s %s%s", guardRemedy, movedRemedy, i.serverRemedy(change))
}

// container names what the server's force_destroy must list for this change. It is empty unless that is a plain destroy.
func (i instance[C, M, O]) container(change Change[M]) string {
	if i.definition.Container == nil || change.Action != Deleting || change.Replacing {
		return ""
	}
	return i.definition.Container(change.Prior)
}

func (i instance[C, M, O]) forcedByServer(change Change[M]) bool {
	return slices.Contains(i.server.ForceDestroy, i.container(change))
}

// deletionOf completes a change with the model of the object that it deletes. Where the server's
// force_destroy applies, the resource's own and its Forced flags are true, also in the state that is returned.
func (i instance[C, M, O]) deletionOf(
	ctx context.Context, state object.Object, change Change[M],
) (_ object.Object, _ Change[M], err error) {
	if change.Action = Deleting; !change.Replacing {
		change.ForceDestroyed = i.server.ForceDestroy
	}
	if change.Prior, err = i.model(ctx, state); err != nil || !i.forcedByServer(change) {
		return state, change, err
	}
	state = state.With(nil)
	for _, name := range append([]string{names.AttrForceDestroy}, i.definition.Forced...) {
		state.SetBool(name, true)
	}
	change.Prior, err = i.model(ctx, state)
	return state, change, err
}

// serverRemedy is a paragraph that shows the line to paste, if there is one.
func (i instance[C, M, O]) serverRemedy(change Change[M]) string {
	container := i.container(change)
	if container == "" {
		return ""
	}
	return fmt.Sprintf("\n\nTo lose the data in this apply, even if the resource has left the configuration, put this in "+
		"the provider's %s block for server %q:\n\n  %s", i.service.Name, i.server.Name,
		hcltext.Assignment(names.AttrForceDestroy, append(slices.Clone(i.server.ForceDestroy), container)))
}

// refuseLosses refuses a change that would discard data, unless allow_data_loss is set.
func (i instance[C, M, O]) refuseLosses(
	ctx context.Context, c C, o object.Object, change Change[M], allowed bool,
) error {
	// Terraform has just planned such a change again, and shown the warning.
	warned := !change.AtPlan && change.Action != Deleting && !change.Replacing
	if i.definition.Discards == nil || allowed && warned || i.forcedByServer(change) {
		return nil
	}
	remedy := consentRemedy
	if change.Action == Deleting && !change.Replacing {
		remedy = destroyRemedy + i.serverRemedy(change)
	}
	losses, err := i.definition.Discards(ctx, c, change)
	switch err = client.IgnoreNotFound(err); {
	case err == nil:
	case allowed && !client.IsTransient(err):
		losses = append(losses, Loss{What: fmt.Sprintf("data that could not be counted (%v)", err), Undecided: true})
	default:
		if err := i.uncounted(ctx, o, change, err, remedy); err != nil {
			return err
		}
	}

	var refused []Loss
	for _, loss := range losses {
		switch {
		case allowed:
			report.Warn(ctx, i.service.Display+" Data Will Be Discarded", "%s: %s. allow_data_loss = true lets the apply do so.",
				i.subject(o), loss.describe(change.Action))
		case loss.IfKept != nil:
			loss.Attribute = "" // It may be the parent's plan that fails.
			if err := i.refuseIfKept(o, change, loss.IfKept, refusal([]Loss{loss}, change.Action, remedy)); err != nil {
				return err
			}
		case loss.Undecided && change.AtPlan:
			i.warnOfBlock(ctx, "%s: %s. The apply checks again, and fails rather than discard anything.",
				i.subject(o), loss.describe(change.Action))
		default:
			refused = append(refused, loss)
		}
	}
	return refusal(refused, change.Action, remedy)
}

// refuseIfKept fails the plan of o's delete, or that of the resource that declares the path, whichever comes second.
func (i instance[C, M, O]) refuseIfKept(o object.Object, change Change[M], path hold.Path, refusal error) error {
	if change.AtPlan && i.server.Record.Forbid(path, fmt.Errorf("this plan removes %s, but %w", i.reference(o), refusal)) != nil {
		return refusal
	}
	return nil
}

// uncounted never takes a failed count for zero. Only a login that may plan and not count gets by, until the apply.
func (i instance[C, M, O]) uncounted(
	ctx context.Context, o object.Object, change Change[M], err error, remedy string,
) error {
	switch {
	case client.IsTransient(err):
		return err
	case change.AtPlan && errors.Is(err, client.ErrPermission):
		i.warnOfBlock(ctx, "%s: its data could not be counted: %v. The apply counts again, and fails rather than lose any.",
			i.subject(o), err)
		return nil
	}
	return report.Advise(fmt.Errorf("data may be lost, and it could not be counted: %w", err), remedy)
}

func (i instance[C, M, O]) warnOfBlock(ctx context.Context, format string, args ...any) {
	report.Warn(ctx, i.service.Display+" Data May Block This Change", format, args...)
}

func refusal(losses []Loss, action Operation, remedy string) error {
	if len(losses) == 0 {
		return nil
	}
	var descriptions, remedies []string
	for _, loss := range losses {
		descriptions = append(descriptions, loss.describe(action))
		if loss.Remedy != "" && !slices.Contains(remedies, loss.Remedy) {
			remedies = append(remedies, loss.Remedy)
		}
	}
	refused := &client.Error{
		Message: strings.Join(descriptions, "; "),
		Remedy:  strings.Join(append(remedies, remedy), " "),
	}
	return report.AttributeError(losses[0].Attribute, refused)
}

func (l Loss) describe(action Operation) string {
	cause, verb := "this change", "would"
	switch {
	case action == Deleting:
		cause = "deleting it"
	case l.Attribute != "":
		cause = "the planned " + l.Attribute
	}
	if l.Undecided {
		verb = "may"
	}
	return fmt.Sprintf("%s %s discard %s", cause, verb, l.What)
}
