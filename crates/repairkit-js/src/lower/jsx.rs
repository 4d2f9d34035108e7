//! JSX.

use swc_common::Spanned;
use swc_ecma_ast::*;

use super::{Lowering, Place, field};

impl Lowering<'_> {
    pub(super) fn jsx_element(&mut self, place: Place, element: &JSXElement) {
        let JSXOpeningElement { span, attrs, .. } = &element.opening;
        self.node("JSXElement", place, element.span, |l| {
            l.node("JSXOpeningElement", field("openingElement"), *span, |l| {
                attrs
                    .iter()
                    .for_each(|attribute| l.jsx_attribute(attribute));
            });
            l.jsx_children(&element.children);
            if let Some(closing) = &element.closing {
                l.leaf("JSXClosingElement", field("closingElement"), closing.span);
            }
        });
    }

    pub(super) fn jsx_fragment(&mut self, place: Place, fragment: &JSXFragment) {
        self.node("JSXFragment", place, fragment.span, |l| {
            l.jsx_children(&fragment.children)
        });
    }

    fn jsx_attribute(&mut self, attribute: &JSXAttrOrSpread) {
        let (place, value) = (field("attributes"), field("value"));
        match attribute {
            JSXAttrOrSpread::SpreadElement(spread) => {
                self.prefixed("JSXSpreadAttribute", place, spread.span(), &spread.expr);
            }
            JSXAttrOrSpread::JSXAttr(a) => {
                self.node("JSXAttribute", place, a.span, |l| match &a.value {
                    Some(JSXAttrValue::Str(text)) => l.leaf("Literal", value, text.span),
                    Some(JSXAttrValue::JSXExprContainer(container)) => {
                        l.jsx_container(value, container)
                    }
                    Some(JSXAttrValue::JSXElement(element)) => l.jsx_element(value, element),
                    Some(JSXAttrValue::JSXFragment(fragment)) => l.jsx_fragment(value, fragment),
                    None => {}
                })
            }
        }
    }

    fn jsx_children(&mut self, children: &[JSXElementChild]) {
        let place = field("children");
        for child in children {
            match child {
                JSXElementChild::JSXText(c) => self.leaf("JSXText", place, c.span),
                JSXElementChild::JSXExprContainer(c) => self.jsx_container(place, c),
                JSXElementChild::JSXSpreadChild(c) => {
                    self.wrapper("JSXSpreadChild", place, c.span, &c.expr)
                }
                JSXElementChild::JSXElement(c) => self.jsx_element(place, c),
                JSXElementChild::JSXFragment(c) => self.jsx_fragment(place, c),
            }
        }
    }

    fn jsx_container(&mut self, place: Place, container: &JSXExprContainer) {
        match &container.expr {
            JSXExpr::Expr(expr) => {
                self.wrapper("JSXExpressionContainer", place, container.span, expr)
            }
            JSXExpr::JSXEmptyExpr(_) => self.leaf("JSXExpressionContainer", place, container.span),
        }
    }
}
