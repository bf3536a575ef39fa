//! The renderer of the window, which never waits for a pipeline or a picture.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::channel;

use super::look::{ground, plan};
use super::*;

pub(super) fn make_interactive(studio: &mut Studio) -> Arc<AtomicU64> {
    let wakes = Arc::new(AtomicU64::new(0));
    let counted = wakes.clone();
    studio.renderer = Renderer::interactive(GPU.clone(), move || {
        counted.fetch_add(1, Ordering::Relaxed);
    });
    studio.mesher = Mesher::default();
    wakes
}

pub(super) fn settled_picture(studio: &mut Studio, shot: &Shot) -> Vec<[u8; 4]> {
    studio.draw(shot);
    while !studio.renderer.is_settled() {
        studio.renderer.background.wait_until_idle();
        assert!(studio.renderer.has_more_to_show());
        studio.draw(shot);
    }
    assert!(!studio.renderer.has_more_to_show());
    studio.renderer.read().unwrap().pixels
}

#[test]
fn work_in_the_background_runs_on_another_thread_and_is_not_waited_for() {
    let (release, released) = channel::<()>();
    let background = Background::with_jobs(|| {});
    let mut work = background.start(move || released.recv().map(|()| std::thread::current().id()));
    assert!(work.get().is_none());
    release.send(()).unwrap();
    background.wait_until_idle();
    assert!(work.get().unwrap().is_ok_and(|thread| thread != std::thread::current().id()));
}

#[test]
fn it_wakes_its_owner_and_ends_with_the_picture_of_one_that_waits() {
    let mut studio = ground(|at| at.x * 0.1, |_| 1);
    let pixels = [[255, 0, 0, 255], [0, 0, 255, 255]];
    studio.set_extension("palette", [1, 2], &pixels, |name| json!([{"class": 1, "texture": name, "texture_size": 8}]));
    let folder = tempfile::tempdir().unwrap();
    run(&mut studio.editor, json!({"op": "spawn", "model": crate::storage::tests::models::write_sign(folder.path())}));
    let shot = in_level(dvec3(0.0, 1.0, 4.0), DVec3::Y);
    let expected = studio.picture(&shot);

    let wakes = make_interactive(&mut studio);
    assert!(settled_picture(&mut studio, &shot) == expected);
    assert!(wakes.load(Ordering::Relaxed) > 0);
}

#[test]
fn a_simpler_variant_stands_in_while_a_fuller_one_is_compiled() {
    let mut studio = ground(|_| 0.0, |_| 0);
    make_interactive(&mut studio);
    let plain = settled_picture(&mut studio, &plan(|_| {}));
    let wireframe = plan(|settings| settings.own.wireframe = true);
    assert!(studio.draw(&wireframe));
    assert!(differing(&plain, &settled_picture(&mut studio, &wireframe)).len() > 1000);
}
